propense_add_layer(numerics)
target_link_libraries(propense_numerics PUBLIC propense_sdk fmt::fmt)
target_precompile_headers(propense_numerics PRIVATE <armadillo> <fmt/core.h>)
# Never -ffast-math: linking it turns on flush-to-zero in the whole process.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "-O3;-fopenmp-simd;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")
# A header precompiled at another level of optimisation can crash g++.
set_source_files_properties(rbf_kernel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O3)

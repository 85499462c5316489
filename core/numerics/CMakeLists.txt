# propense::numerics. It is installed as source, and built by whoever links it: its functions take
# Armadillo's classes, whose layout depends on that project's settings.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(propense_numerics STATIC EXCLUDE_FROM_ALL ${sources})
add_library(propense::numerics ALIAS propense_numerics)
target_link_libraries(propense_numerics PUBLIC propense::sdk)
set_target_properties(propense_numerics PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
# Never -ffast-math: linking it turns on flush-to-zero in the whole process.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "-O3;-fopenmp-simd;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

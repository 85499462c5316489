find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_library(PROPENSE_UTF8PROC utf8proc REQUIRED)

# Armadillo is used as headers over OpenBLAS. Its wrapper library would tie plugins to one soname
# and may pick the reference BLAS, which is five to ten times slower.
find_path(PROPENSE_ARMADILLO_INCLUDE armadillo REQUIRED)
find_library(PROPENSE_OPENBLAS openblas REQUIRED)

# Copied into each HTML page, so that it works offline.
find_file(PROPENSE_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED)

# find_package(propense) gives:
#   propense::propense    the client API, for programs
#   propense::sdk         the plugin SDK, with Armadillo and OpenBLAS
#   propense::numerics    the numerics for plugins, built in the project that links them
#   propense_add_plugin   a function that builds a plugin
if(TARGET propense::sdk)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/propense-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PropensePlugin.cmake)

# A program, or a plugin in C, can do without these two.
find_path(PROPENSE_ARMADILLO_INCLUDE armadillo)
find_library(PROPENSE_OPENBLAS openblas)
if(PROPENSE_ARMADILLO_INCLUDE AND PROPENSE_OPENBLAS)
  target_include_directories(propense::sdk INTERFACE ${PROPENSE_ARMADILLO_INCLUDE})
  target_link_libraries(propense::sdk INTERFACE ${PROPENSE_OPENBLAS})
  # Only a plugin that calls BLAS itself needs this.
  find_path(PROPENSE_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas)
  if(PROPENSE_CBLAS_INCLUDE)
    target_include_directories(propense::sdk INTERFACE ${PROPENSE_CBLAS_INCLUDE})
  endif()
  if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET propense::numerics)
    add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/../../../share/propense/numerics propense-numerics)
  endif()
elseif(NOT propense_FIND_QUIETLY)
  message(STATUS "Propense: plugins in C++ need Armadillo and OpenBLAS, which were not found")
endif()

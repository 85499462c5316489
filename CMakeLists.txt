cmake_minimum_required(VERSION 3.25)
project(propense VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Biased positive-unlabeled learning")

option(PROPENSE_TESTS "Build the tests" OFF)
option(PROPENSE_STRICT "Treat compiler warnings as errors" OFF)
set(PROPENSE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/PropensePlugin.cmake)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(hosts)
include(cmake/Install.cmake)

if(PROPENSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

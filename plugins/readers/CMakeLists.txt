# Readers are programs, and need nothing of the SDK. Each is built if its libraries are there.
cmake_minimum_required(VERSION 3.25)
if(NOT PROJECT_NAME)
  project(propense_readers CXX)
endif()
include(kit/kit.cmake)
add_subdirectory(excel)
add_subdirectory(parquet)
add_subdirectory(readstat)

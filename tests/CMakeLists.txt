find_package(Catch2 2.13 REQUIRED)
include(Catch)

add_subdirectory(support)

# Builds the current folder's *_test.cpp files into the program `NAME_tests`.
function(propense_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE propense_test_support ${ARGN})
  # Catch2's macros compile three times faster unoptimised; the code under test stays optimised.
  target_compile_options(${name}_tests PRIVATE -O0)
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: "
                       PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(NOT folder MATCHES "/support$")
    add_subdirectory(${folder})
  endif()
endforeach()

# Asking for 2.13 would refuse version 3.
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 2.13)
  message(FATAL_ERROR "The tests need Catch2 2.13 or later, and this is ${Catch2_VERSION}")
endif()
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
                       PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 900)
endfunction()

find_program(PROPENSE_PYTHON python3 DOC "The Python that runs the tests")

# Runs a file of the current folder with pytest, or skips it if one of the modules after it is absent.
function(propense_add_pytest name file)
  set(modules pytest ${ARGN})
  list(JOIN modules " " modules)
  execute_process(RESULT_VARIABLE lacking COMMAND ${PROPENSE_PYTHON} -c
    "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, '${modules}'.split())))")
  if(lacking)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: needs Python with ${modules}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
    return()
  endif()
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
            PROPENSE_BUILD_DIR=${PROJECT_BINARY_DIR} PROPENSE_STRICT=${PROPENSE_STRICT}
            ${PROPENSE_PYTHON} -m pytest -q ${file})
  set_tests_properties(${name} PROPERTIES LABELS packaging TIMEOUT 1800 COST 100)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(NOT folder MATCHES "/support$")
    add_subdirectory(${folder})
  endif()
endforeach()

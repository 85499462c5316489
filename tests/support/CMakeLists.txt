file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(propense_test_support STATIC ${sources})
target_include_directories(propense_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(propense_test_support PUBLIC Catch2::Catch2 propense_fitting)
target_compile_definitions(propense_test_support PUBLIC
  PROPENSE_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(propense_test_support PRIVATE -O0)
set_source_files_properties(places.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROPENSE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PROPENSE_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

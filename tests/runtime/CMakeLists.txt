propense_add_tests(runtime ZLIB::ZLIB)

# Libraries that misbehave, each alone in a folder: build/tests/runtime/NAME/NAME.so.
foreach(fault misbehaving no_entry newer_abi throwing_entry throwing_constructor unresolved)
  set(PROPENSE_PLUGIN_FOLDER ${CMAKE_CURRENT_BINARY_DIR}/${fault})
  add_library(${fault}_library MODULE faulty_library.cpp)
  string(TOUPPER ${fault} macro)
  target_compile_definitions(${fault}_library PRIVATE FAULT_${macro})
  target_link_libraries(${fault}_library PRIVATE propense_headers)
  set_target_properties(${fault}_library PROPERTIES
    PREFIX "" OUTPUT_NAME ${fault} LIBRARY_OUTPUT_DIRECTORY ${PROPENSE_PLUGIN_FOLDER})
  add_dependencies(runtime_tests ${fault}_library)
endforeach()

propense_add_layer(table)
target_link_libraries(propense_table
  PUBLIC propense_runtime
  PRIVATE FastFloat::fast_float ZLIB::ZLIB ${PROPENSE_UTF8PROC})

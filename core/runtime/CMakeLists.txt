propense_add_layer(runtime)
target_compile_definitions(propense_runtime PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(propense_runtime
  PUBLIC propense_headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers yaml-cpp ZLIB::ZLIB ${CMAKE_DL_LIBS})

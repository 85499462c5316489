propense_add_tests(api propense::propense propense::sdk)
add_dependencies(api_tests propense_cli propense_plugins)

set(PROPENSE_PLUGIN_FOLDER ${CMAKE_CURRENT_BINARY_DIR})
propense_add_plugin(talkative talkative.cpp)
add_dependencies(api_tests talkative_plugin)

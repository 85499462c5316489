propense_add_tests(api propense::propense propense::sdk)
add_dependencies(api_tests propense_cli propense_plugins)

add_executable(plain_c_test plain_c_test.c)
target_link_libraries(plain_c_test PRIVATE propense::propense)
add_dependencies(api_tests plain_c_test)
add_test(NAME "api: a program in C runs every job on a table in memory" COMMAND plain_c_test)

set(PROPENSE_PLUGIN_FOLDER ${CMAKE_CURRENT_BINARY_DIR})
propense_add_plugin(talkative talkative.cpp)
add_dependencies(api_tests talkative_plugin)

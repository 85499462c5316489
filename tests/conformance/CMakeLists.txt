set(PROPENSE_PLUGIN_FOLDER ${CMAKE_CURRENT_BINARY_DIR})
propense_add_plugin(faulty faulty.cpp)

propense_add_tests(conformance)
add_dependencies(conformance_tests faulty_plugin propense_cli propense_plugins)

get_target_property(builtins propense_plugins MANUALLY_ADDED_DEPENDENCIES)
list(FILTER builtins INCLUDE REGEX "_plugin$")  # readers are programs, with tests of their own
foreach(plugin IN LISTS builtins)
  string(REGEX REPLACE "_plugin$" "" name ${plugin})
  add_test(NAME "conformance: ${name}" COMMAND propense_cli plugins check $<TARGET_FILE:${plugin}>)
endforeach()

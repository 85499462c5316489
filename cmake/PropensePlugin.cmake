# propense_add_plugin(NAME SOURCE... [LINK LIBRARY...]) builds the loadable library NAME.so as the
# target NAME_plugin, in PROPENSE_PLUGIN_FOLDER if that is set.
function(propense_add_plugin name)
  set(target ${name}_plugin)
  cmake_parse_arguments(plugin "" "" LINK ${ARGN})
  add_library(${target} MODULE ${plugin_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE propense::sdk ${plugin_LINK})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(PROPENSE_PLUGIN_FOLDER)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROPENSE_PLUGIN_FOLDER})
  endif()
  # Hidden visibility alone would still export the standard library's templates.
  target_link_options(${target} PRIVATE LINKER:--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
endfunction()

# Builds the current folder's sources into one library, named after the folder.
function(propense_add_builtin)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  propense_add_plugin(${name} ${sources})
  target_link_libraries(${name}_plugin PRIVATE propense_common)
  target_precompile_headers(${name}_plugin REUSE_FROM propense_numerics)
  add_dependencies(propense_plugins ${name}_plugin)
  install(TARGETS ${name}_plugin LIBRARY DESTINATION lib/propense/plugins)
endfunction()

add_subdirectory(common)
add_custom_target(propense_plugins)
propense_add_folders(*/*)

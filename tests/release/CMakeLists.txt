# Each numbered folder holds what users of one release had: what they stored, a plugin and a client
# program. Those two are built from today's headers.
propense_add_tests(release)
target_sources(release_tests PRIVATE abi_layout.c)
add_dependencies(release_tests propense_cli propense_plugins)

file(GLOB releases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release IN LISTS releases)
  set(name release_${release})
  set(PROPENSE_PLUGIN_FOLDER ${CMAKE_CURRENT_BINARY_DIR}/${release})
  propense_add_plugin(${name} ${release}/plugin.cpp)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${release}/numerics.cpp)
    target_sources(${name}_plugin PRIVATE ${release}/numerics.cpp)
    target_link_libraries(${name}_plugin PRIVATE propense::numerics)
  endif()
  add_executable(${name}_client ${release}/client.cpp)
  target_link_libraries(${name}_client PRIVATE propense_web)
  foreach(target ${name}_plugin ${name}_client)
    target_compile_options(${target} PRIVATE -O0)
    add_dependencies(release_tests ${target})
  endforeach()
endforeach()
target_compile_options(release_1_client PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/upgrade.hpp)

# This one sees only the first release's abi.h, as a plugin that was compiled then did.
add_library(first_abi_plugin MODULE first_abi_plugin.c)
target_include_directories(first_abi_plugin PRIVATE 1/include)
set_target_properties(first_abi_plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/first_abi)
add_dependencies(release_tests first_abi_plugin)

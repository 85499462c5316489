# Each folder is a project of its own, as a third party's is, and builds against an installed
# Propense too. Here they find this build.
set(propense_DIR ${PROJECT_SOURCE_DIR}/cmake)
foreach(kind choosers correctors labelers learners posteriors propensity samplers)
  propense_add_folders(${kind}/*)
endforeach()

add_custom_target(propense_plugins)
target_precompile_headers(propense_numerics PRIVATE <propense/plugin.hpp> <fmt/format.h>)
target_link_libraries(propense_numerics PUBLIC fmt::fmt)
propense_compile_together(propense_numerics)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE fmt::fmt)  # the precompiled header needs equal flags
    target_precompile_headers(${target} REUSE_FROM propense_numerics)
    propense_compile_together(${target})
    if(target MATCHES "_plugin$")
      add_dependencies(propense_plugins ${target})
      install(TARGETS ${target} LIBRARY DESTINATION lib/propense/plugins)
    endif()
  endforeach()
endforeach()

add_subdirectory(readers)

add_executable(propense_write_manual manual.cpp)
set_target_properties(propense_write_manual PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(propense_write_manual PRIVATE propense_commands)

add_custom_command(OUTPUT propense.1 propense.bash DEPENDS propense_write_manual
  COMMAND propense_write_manual propense.1 propense.bash)
add_custom_target(propense_manual ALL DEPENDS propense.1 propense.bash)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/propense.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/propense.bash RENAME propense
        DESTINATION share/bash-completion/completions)

# What propense and propense-mpi share.
add_library(propense_terminal STATIC
  common/arguments.cpp common/parse_arguments.cpp common/terminal.cpp)
target_link_libraries(propense_terminal
  PUBLIC propense Threads::Threads fmt::fmt nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
# Nothing here is hot, and the libraries' templates take long to optimise.
target_compile_options(propense_terminal PUBLIC -O0)
propense_compile_together(propense_terminal)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(propense_commands OBJECT ${sources})
target_link_libraries(propense_commands PUBLIC propense_terminal propense_web)
propense_compile_together(propense_commands)

# Python loads this, so that there is one command line.
add_library(propense_program SHARED)
set_target_properties(propense_program PROPERTIES OUTPUT_NAME propense-commands)
target_link_libraries(propense_program PRIVATE propense_commands PUBLIC propense)
target_link_options(propense_program PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/hosts/library/exports.map)
install(TARGETS propense_program LIBRARY DESTINATION lib)

add_executable(propense_cli main.cpp)
set_target_properties(propense_cli PROPERTIES OUTPUT_NAME propense)
target_link_libraries(propense_cli PRIVATE propense_program)
install(TARGETS propense_cli RUNTIME DESTINATION bin)

add_subdirectory(manual)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(propense_cli ${sources})
set_target_properties(propense_cli PROPERTIES OUTPUT_NAME propense)
target_link_libraries(propense_cli PRIVATE propense CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# Nothing here is hot, and the libraries' templates take long to optimise.
target_compile_options(propense_cli PRIVATE -O1)

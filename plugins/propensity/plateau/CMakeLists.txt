# The model that `plateau` and `auto` both fit. Each links its own copy.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(plateau_model STATIC ${model_sources})
target_include_directories(plateau_model PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(plateau_model PUBLIC propense_numerics)
target_precompile_headers(plateau_model REUSE_FROM propense_numerics)

propense_add_builtin()
target_link_libraries(plateau_plugin PRIVATE plateau_model)

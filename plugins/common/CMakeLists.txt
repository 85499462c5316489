# The parts of methods that several built-in plugins share.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(propense_common STATIC ${sources})
target_include_directories(propense_common PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(propense_common PUBLIC propense_numerics)
target_precompile_headers(propense_common REUSE_FROM propense_numerics)

# propense_common: the parts of methods that several of these plugins share.
include_guard(GLOBAL)
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(propense_common STATIC ${sources})
set_target_properties(propense_common PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(propense_common PUBLIC ${CMAKE_CURRENT_LIST_DIR}/..)
target_link_libraries(propense_common PUBLIC propense::numerics)

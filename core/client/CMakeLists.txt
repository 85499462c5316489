# The host library: the client API over all the other layers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(propense SHARED ${sources})
add_library(propense::propense ALIAS propense)
target_link_libraries(propense PUBLIC propense_headers PRIVATE propense_analysis)
target_link_options(propense PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(propense PROPERTIES SOVERSION 1)
set_source_files_properties(session.cpp PROPERTIES
  COMPILE_DEFINITIONS PROPENSE_VERSION="${PROJECT_VERSION}")

propense_add_layer(analysis)
target_link_libraries(propense_analysis PUBLIC propense_pipeline)

# Style sheets and scripts are compiled in, so that a page needs no file beside the library.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
list(APPEND assets ${PROPENSE_CHART_JS})
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_custom_command(OUTPUT assets.cpp DEPENDS ${assets} ${embed} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.cpp "-DFILES=${assets}" -P ${embed})
target_sources(propense_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)

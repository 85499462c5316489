# One layer for each job. Each may use those that it names, and what they use.
propense_add_layer(statistics propense_runtime)
propense_add_layer(notices propense_runtime)
propense_add_layer(tables propense_statistics propense_notices)
propense_add_layer(fitting propense_tables)
propense_add_layer(inference propense_fitting)
propense_add_layer(ledger propense_fitting)
propense_add_layer(review propense_inference propense_ledger)
propense_add_layer(report propense_inference)
propense_add_layer(study propense_review propense_report)
propense_add_layer(desk propense_study)
propense_add_layer(experiments propense_study)
propense_add_layer(conformance propense_statistics)
target_link_libraries(propense_ledger PRIVATE SQLite::SQLite3)
target_link_libraries(propense_study PRIVATE Boost::headers)
target_link_libraries(propense_desk PRIVATE Boost::headers)
target_link_libraries(propense_tables PRIVATE
  Boost::headers FastFloat::fast_float ZLIB::ZLIB ${PROPENSE_UTF8PROC})

target_compile_options(propense_statistics PRIVATE -O3)  # to vectorise its sums and histograms

target_include_directories(propense_report SYSTEM PRIVATE ${PROPENSE_MUSTACHE_INCLUDE})
# Templates, style sheets and scripts are compiled in, so that a page needs no file beside the library.
file(GLOB assets CONFIGURE_DEPENDS report/assets/* report/templates/* experiments/templates/*)
propense_embed(propense_report propense::report ${assets} ${PROJECT_BINARY_DIR}/chart.min.js)

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(propense SHARED ${sources})
add_library(propense::propense ALIAS propense)
target_include_directories(propense_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(propense PUBLIC propense_headers
  PRIVATE propense_experiments propense_desk propense_conformance)
target_link_options(propense PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(target propense propense_report)
  target_compile_definitions(${target} PRIVATE PROPENSE_VERSION="${PROJECT_VERSION}")
endforeach()
set_target_properties(propense PROPERTIES SOVERSION 2)
propense_compile_together(propense)
# Nothing in these is hot, and the templates of the JSON library take long to optimise.
foreach(target propense propense_study propense_desk propense_report propense_experiments
        propense_conformance)
  target_compile_options(${target} PRIVATE -O1)
endforeach()

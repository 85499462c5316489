propense_add_tests(report propense_report)
add_dependencies(report_tests propense_cli propense_plugins)
target_compile_definitions(report_tests PRIVATE
  PROPENSE_LIBRARY_SOURCE="${PROJECT_SOURCE_DIR}/hosts/library")

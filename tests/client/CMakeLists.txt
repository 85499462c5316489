propense_add_tests(client propense::propense propense::sdk)
add_dependencies(client_tests propense_cli propense_plugins)

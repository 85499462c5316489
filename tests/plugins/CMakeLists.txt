propense_add_tests(plugins)

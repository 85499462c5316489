propense_add_tests(runtime)

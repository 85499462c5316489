propense_add_tests(tables propense_tables ZLIB::ZLIB)

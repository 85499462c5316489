propense_add_tests(table propense_table ZLIB::ZLIB)

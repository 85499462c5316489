set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
propense_add_folders(*)

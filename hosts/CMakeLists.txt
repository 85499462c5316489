propense_add_folders(*)

propense_add_builtin()

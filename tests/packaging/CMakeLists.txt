propense_add_pytest("packaging: prefix, deb and FetchContent" test_install.py)
propense_add_pytest("packaging: wheel and git URL" test_wheel.py sklearn scikit_build_core pip)

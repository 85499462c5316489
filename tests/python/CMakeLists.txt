propense_add_pytest("python: estimator" test_estimator.py sklearn pandas polars)
propense_add_pytest("python: scikit-learn" test_scikit_learn.py sklearn pandas polars)
propense_add_pytest("python: studies" test_studies.py sklearn pandas polars)
propense_add_pytest("python: released pickles" test_release.py sklearn pandas)

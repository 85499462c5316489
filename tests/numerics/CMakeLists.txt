propense_add_tests(numerics propense_common)
set(plugins ${PROJECT_SOURCE_DIR}/plugins)
target_sources(numerics_tests PRIVATE
  ${plugins}/posteriors/mlp/network.cpp ${plugins}/propensity/joint/logistic_product.cpp)

cmake_minimum_required(VERSION 3.25)
project(kernel_correction CXX)
find_package(propense REQUIRED)
propense_add_plugin(kernel_correction kernel_correction.cpp landmarks.cpp word_score.cpp
  LINK propense::numerics)

cmake_minimum_required(VERSION 3.25)
project(logistic_correction CXX)
find_package(propense REQUIRED)
propense_add_plugin(logistic_correction logistic_correction.cpp LINK propense::numerics)

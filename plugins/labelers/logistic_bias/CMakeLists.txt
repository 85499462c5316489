cmake_minimum_required(VERSION 3.25)
project(logistic_bias CXX)
find_package(propense REQUIRED)
propense_add_plugin(logistic_bias logistic_bias.cpp LINK propense::numerics)

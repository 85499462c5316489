cmake_minimum_required(VERSION 3.25)
project(density_ratio CXX)
find_package(propense REQUIRED)
propense_add_plugin(density_ratio density_ratio.cpp LINK propense::numerics)

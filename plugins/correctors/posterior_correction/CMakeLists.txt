cmake_minimum_required(VERSION 3.25)
project(posterior_correction CXX)
find_package(propense REQUIRED)
propense_add_plugin(posterior_correction posterior_correction.cpp LINK propense::numerics)

cmake_minimum_required(VERSION 3.25)
project(enhanced_naive CXX)
find_package(propense REQUIRED)
propense_add_plugin(enhanced_naive enhanced_naive.cpp LINK propense::numerics)

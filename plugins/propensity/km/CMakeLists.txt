cmake_minimum_required(VERSION 3.25)
project(km CXX)
find_package(propense REQUIRED)
propense_add_plugin(km hull.cpp km.cpp LINK propense::numerics)

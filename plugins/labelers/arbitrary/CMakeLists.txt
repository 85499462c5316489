cmake_minimum_required(VERSION 3.25)
project(arbitrary CXX)
find_package(propense REQUIRED)
propense_add_plugin(arbitrary arbitrary.cpp LINK propense::numerics)

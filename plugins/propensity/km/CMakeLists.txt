cmake_minimum_required(VERSION 3.25)
project(km CXX)
find_package(propense REQUIRED)
propense_add_plugin(km km.cpp LINK propense::numerics)

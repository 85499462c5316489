cmake_minimum_required(VERSION 3.25)
project(bbe CXX)
find_package(propense REQUIRED)
propense_add_plugin(bbe bbe.cpp LINK propense::numerics)

cmake_minimum_required(VERSION 3.25)
project(artif CXX)
find_package(propense REQUIRED)
propense_add_plugin(artif artif.cpp LINK propense::numerics)

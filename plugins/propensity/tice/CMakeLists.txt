cmake_minimum_required(VERSION 3.25)
project(tice CXX)
find_package(propense REQUIRED)
propense_add_plugin(tice tice.cpp LINK propense::numerics)

cmake_minimum_required(VERSION 3.25)
project(dedpul CXX)
find_package(propense REQUIRED)
propense_add_plugin(dedpul dedpul.cpp LINK propense::numerics)

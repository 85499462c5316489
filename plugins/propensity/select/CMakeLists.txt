cmake_minimum_required(VERSION 3.25)
project(select CXX)
find_package(propense REQUIRED)
propense_add_plugin(select select.cpp selection.cpp LINK propense::numerics)

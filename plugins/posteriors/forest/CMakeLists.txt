cmake_minimum_required(VERSION 3.25)
project(forest CXX)
find_package(propense REQUIRED)
propense_add_plugin(forest bins.cpp forest.cpp tree.cpp)

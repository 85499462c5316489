cmake_minimum_required(VERSION 3.25)
project(lc CXX)
find_package(propense REQUIRED)
propense_add_plugin(lc lc.cpp)

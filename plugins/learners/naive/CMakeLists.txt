cmake_minimum_required(VERSION 3.25)
project(naive CXX)
find_package(propense REQUIRED)
propense_add_plugin(naive naive.cpp)

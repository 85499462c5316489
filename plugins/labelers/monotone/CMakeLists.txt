cmake_minimum_required(VERSION 3.25)
project(monotone CXX)
find_package(propense REQUIRED)
propense_add_plugin(monotone monotone.cpp)

cmake_minimum_required(VERSION 3.25)
project(neyman CXX)
find_package(propense REQUIRED)
propense_add_plugin(neyman neyman.cpp)

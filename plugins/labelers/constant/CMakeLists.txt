cmake_minimum_required(VERSION 3.25)
project(constant CXX)
find_package(propense REQUIRED)
propense_add_plugin(constant constant.cpp)

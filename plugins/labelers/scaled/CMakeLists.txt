cmake_minimum_required(VERSION 3.25)
project(scaled CXX)
find_package(propense REQUIRED)
propense_add_plugin(scaled scaled.cpp)

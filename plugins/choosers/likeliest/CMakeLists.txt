cmake_minimum_required(VERSION 3.25)
project(likeliest CXX)
find_package(propense REQUIRED)
propense_add_plugin(likeliest likeliest.cpp)

cmake_minimum_required(VERSION 3.25)
project(product CXX)
find_package(propense REQUIRED)
propense_add_plugin(product product.cpp)

cmake_minimum_required(VERSION 3.25)
project(bagging CXX)
find_package(propense REQUIRED)
propense_add_plugin(bagging bagging.cpp LINK propense::numerics)

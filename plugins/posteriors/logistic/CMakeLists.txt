cmake_minimum_required(VERSION 3.25)
project(logistic CXX)
find_package(propense REQUIRED)
propense_add_plugin(logistic logistic.cpp LINK propense::numerics)

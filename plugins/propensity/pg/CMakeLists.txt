cmake_minimum_required(VERSION 3.25)
project(pg CXX)
find_package(propense REQUIRED)
propense_add_plugin(pg pg.cpp LINK propense::numerics)

cmake_minimum_required(VERSION 3.25)
project(mlp CXX)
find_package(propense REQUIRED)
propense_add_plugin(mlp mlp.cpp network.cpp LINK propense::numerics)

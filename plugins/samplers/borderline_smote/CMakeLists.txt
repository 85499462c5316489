cmake_minimum_required(VERSION 3.25)
project(borderline_smote CXX)
find_package(propense REQUIRED)
propense_add_plugin(borderline_smote borderline_smote.cpp LINK propense::numerics)

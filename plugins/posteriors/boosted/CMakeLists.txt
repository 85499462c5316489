cmake_minimum_required(VERSION 3.25)
project(boosted CXX)
find_package(propense REQUIRED)
# Debian's CMake package for XGBoost does not load, so look for the files themselves.
option(PROPENSE_XGBOOST "Build the boosted plugin if XGBoost is installed" ON)
find_path(PROPENSE_XGBOOST_INCLUDE xgboost/c_api.h)
find_library(PROPENSE_XGBOOST_LIBRARY xgboost)
if(NOT (PROPENSE_XGBOOST AND PROPENSE_XGBOOST_INCLUDE AND PROPENSE_XGBOOST_LIBRARY))
  message(STATUS "Building without XGBoost, so there is no boosted plugin. To name its "
                 "place, set PROPENSE_XGBOOST_INCLUDE and PROPENSE_XGBOOST_LIBRARY.")
  return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
propense_add_plugin(boosted boosted.cpp LINK propense::numerics fmt::fmt)
target_include_directories(boosted_plugin SYSTEM PRIVATE ${PROPENSE_XGBOOST_INCLUDE})
target_link_libraries(boosted_plugin PRIVATE ${PROPENSE_XGBOOST_LIBRARY} nlohmann_json::nlohmann_json)

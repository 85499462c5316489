cmake_minimum_required(VERSION 3.25)
project(gp CXX)
find_package(propense REQUIRED)
find_package(fmt REQUIRED)
include(../../common/common.cmake)
propense_add_plugin(gp exact.cpp gp.cpp inducing.cpp laplace.cpp kernel.cpp triangular.cpp tuning.cpp LINK propense_common fmt::fmt)
# A header precompiled at another level of optimisation can crash g++.
set_source_files_properties(kernel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O3)

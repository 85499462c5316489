add_library(propense_python MODULE bridge.cpp)
target_link_libraries(propense_python PRIVATE propense)

if(SKBUILD)
  install(TARGETS propense_python LIBRARY DESTINATION lib)
  install(FILES _propense_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
  return()
endif()
# For a package that puts the Python files in the prefix's own site-packages, as conda's does.
install(TARGETS propense_python LIBRARY DESTINATION lib COMPONENT python EXCLUDE_FROM_ALL)

# PYTHONPATH=build/python imports the package as a wheel would lay it out.
set(package ${PROJECT_BINARY_DIR}/python/propense)
file(MAKE_DIRECTORY ${package}/_prefix)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib ${package}/_prefix/lib SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS propense/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

option(PROPENSE_EXCEL "Read Excel workbooks, if libzip and Expat are installed" ON)
# libzip's CMake package insists on its command-line tools, so look for the files themselves.
find_path(PROPENSE_ZIP_INCLUDE zip.h)
find_library(PROPENSE_ZIP_LIBRARY zip)
find_package(EXPAT QUIET MODULE)
if(NOT (PROPENSE_EXCEL AND PROPENSE_ZIP_INCLUDE AND PROPENSE_ZIP_LIBRARY AND EXPAT_FOUND))
  message(STATUS "Building without libzip or Expat, so Excel workbooks cannot be read")
  return()
endif()

add_library(propense_workbook STATIC grid.cpp number_formats.cpp workbook.cpp worksheet.cpp xml.cpp)
target_link_libraries(propense_workbook PUBLIC propense_reader_kit PRIVATE EXPAT::EXPAT)
propense_add_reader(excel excel.cpp LINK propense_workbook ${PROPENSE_ZIP_LIBRARY})
target_include_directories(excel_reader SYSTEM PRIVATE ${PROPENSE_ZIP_INCLUDE})

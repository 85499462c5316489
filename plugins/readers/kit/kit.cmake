# propense_add_reader(NAME SOURCE... [LINK LIBRARY...]) builds the program that reads the format NAME.
include_guard(GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

add_library(propense_reader_kit STATIC ${CMAKE_CURRENT_LIST_DIR}/protocol.cpp
                                       ${CMAKE_CURRENT_LIST_DIR}/cells.cpp)
target_include_directories(propense_reader_kit PUBLIC ${CMAKE_CURRENT_LIST_DIR}/..)
target_compile_features(propense_reader_kit PUBLIC cxx_std_20)
target_link_libraries(propense_reader_kit PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
add_library(propense_reader_main OBJECT ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
target_link_libraries(propense_reader_main
  PUBLIC propense_reader_kit PRIVATE nlohmann_json::nlohmann_json)
# They are not hot, and the templates of the JSON library take long to optimise.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/protocol.cpp ${CMAKE_CURRENT_LIST_DIR}/main.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

function(propense_add_reader name)
  cmake_parse_arguments(reader "" "" LINK ${ARGN})
  add_executable(${name}_reader ${reader_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_reader PRIVATE propense_reader_main ${reader_LINK})
  set_target_properties(${name}_reader PROPERTIES OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/propense/readers)
  install(TARGETS ${name}_reader RUNTIME DESTINATION lib/propense/readers)
  if(TARGET propense_plugins)
    add_dependencies(propense_plugins ${name}_reader)
  endif()
endfunction()

# cmake -DOUTPUT=assets.cpp -DFILES=a;b -P Embed.cmake writes the definition of report::asset.
set(arrays "")
set(cases "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} array)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  string(APPEND arrays "const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND cases
    "  if (name == \"${name}\") return {reinterpret_cast<const char*>(${array}), sizeof ${array}};\n")
endforeach()
file(WRITE ${OUTPUT} "#include <stdexcept>
#include \"report/templates.hpp\"
namespace {
${arrays}}
std::string_view propense::report::asset(std::string_view name) {
${cases}  throw std::logic_error(\"no asset is called \" + std::string(name));
}
")

// Takes the host's request, and turns a failure into a line and a status.
#include <cstdio>
#include <nlohmann/json.hpp>
#include <utility>

#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

using Texts = std::vector<std::string>;

Request request_for(const char* file) {
  const auto given = nlohmann::json::parse(stdin);
  auto positive = given.value("positive", std::map<std::string, std::string>());
  for (const auto& [column, value] : std::exchange(positive, {}))
    positive[name_key(column)] = name_key(value);
  return {.file = file,
          .original = given.value("file", file),
          .sheet = given.value("sheet", ""),
          .encoding = given.value("encoding", ""),
          .weight = given.value("weight", ""),
          .decimal_comma = given.value("decimal", "") == "comma",
          .named = given.value("named", Texts()),
          .roles = given.value("roles", Texts()),
          .answers = given.value("answers", Texts()),
          .positive = positive,
          .numeric = given.value("numeric", Texts()),
          .categorical = given.value("categorical", Texts()),
          .missing = given.value("missing", Texts())};
}

}  // namespace
}  // namespace propense::readers

int main(int count, char** words) {
  using namespace propense::readers;
  try {
    if (count != 2) throw Refusal("Propense runs this program itself, to read a file");
    read(request_for(words[1]));
    return 0;
  } catch (const std::bad_alloc&) {
    std::fputs("the memory ran out while it was read\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 2;
}

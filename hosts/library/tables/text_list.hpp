#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace propense::tables {

// Many short texts in one buffer.
class TextList {
 public:
  std::int64_t size() const { return std::ssize(ends_); }
  std::size_t bytes() const { return bytes_.size(); }
  bool empty() const { return ends_.empty(); }

  std::string_view operator[](std::int64_t index) const {
    const std::size_t start = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + start, ends_[index] - start};
  }

  void push_back(std::string_view text) {
    bytes_ += text;
    ends_.push_back(bytes_.size());
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

}  // namespace propense::tables

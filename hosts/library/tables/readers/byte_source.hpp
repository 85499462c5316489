#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "runtime/thread_pool.hpp"
#include "tables/data_spec.hpp"

struct z_stream_s;

namespace propense::tables {

// Owns an open file.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// The bytes of a file, a pipe or standard input, with gzip undone.
class ByteSource {
 public:
  ByteSource(const DataSpec& spec, const runtime::ThreadPool& pool);
  // What another program writes, as it comes.
  ByteSource(std::string name, Descriptor pipe, const runtime::ThreadPool& pool)
      : name_(std::move(name)), pool_(pool), descriptor_(std::move(pipe)) {}

  // Appends `count` bytes, or fewer at the end, however the input arrives. False if none were left.
  bool append(std::string& bytes, std::size_t count);

  bool is_folder() const { return is_folder_; }  // which has no bytes of its own
  bool is_compressed() const { return inflater_ != nullptr; }
  // Of the bytes that append() gives, where that is known beforehand.
  std::optional<std::int64_t> size() const { return is_compressed() ? std::nullopt : size_; }

 private:
  struct EndInflater {
    void operator()(z_stream_s* stream) const;
  };

  std::size_t read_stored(char* bytes, std::size_t count);
  std::size_t read_some(char* bytes, std::size_t count);
  std::size_t read_inflated(char* bytes, std::size_t count);

  std::string name_;
  const runtime::ThreadPool& pool_;
  Descriptor descriptor_;
  std::shared_ptr<const std::string> content_;
  std::size_t content_read_ = 0;
  std::optional<std::int64_t> size_;
  bool is_folder_ = false;
  bool ended_ = false;
  std::string ahead_;  // stored bytes that were read and not yet used
  std::unique_ptr<z_stream_s, EndInflater> inflater_;
  bool within_member_ = false;
};

}  // namespace propense::tables

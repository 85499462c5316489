#include "tables/readers/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "propense/errors.hpp"

namespace propense::tables {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void ByteSource::EndInflater::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

ByteSource::ByteSource(const DataSpec& spec, const runtime::ThreadPool& pool)
    : name_(spec.source_name()), pool_(pool), content_(spec.content) {
  std::error_code absent;
  is_folder_ = ended_ = spec.file != "-" && std::filesystem::is_directory(spec.file, absent);
  if (content_) {
    size_ = std::ssize(*content_);
  } else {
    if (spec.file.empty()) throw InputError("no data file is given");
    descriptor_ = Descriptor(spec.file == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(spec.file.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (descriptor_.number() < 0 || fstat(descriptor_.number(), &status) != 0) {
      fail_in(name_, "cannot be read: " + std::generic_category().message(errno));
    }
    if (S_ISREG(status.st_mode)) size_ = status.st_size;
  }
  std::string start(2, '\0');
  start.resize(read_stored(start.data(), start.size()));
  ahead_ = start;
  if (start == "\x1f\x8b") {
    inflater_.reset(new z_stream{});
    constexpr int gzip_window = 16 + MAX_WBITS;
    if (inflateInit2(inflater_.get(), gzip_window) != Z_OK) throw std::bad_alloc();
    inflater_->next_in = reinterpret_cast<Bytef*>(ahead_.data());
    inflater_->avail_in = ahead_.size();
  }
}

bool ByteSource::append(std::string& bytes, std::size_t count) {
  const std::size_t start = bytes.size();
  if (!is_compressed()) bytes += std::exchange(ahead_, {});
  const std::size_t filled = bytes.size();
  bytes.resize(filled + count);
  char* space = bytes.data() + filled;
  bytes.resize(filled +
               (is_compressed() ? read_inflated(space, count) : read_stored(space, count)));
  return bytes.size() > start;
}

std::size_t ByteSource::read_stored(char* bytes, std::size_t count) {
  std::size_t filled = 0;
  while (filled < count && !ended_) {
    const auto more = read_some(bytes + filled, count - filled);
    ended_ = more == 0;
    filled += more;
  }
  return filled;
}

std::size_t ByteSource::read_some(char* bytes, std::size_t count) {
  if (content_) {
    const auto copied = content_->copy(bytes, count, content_read_);
    content_read_ += copied;
    return copied;
  }
  while (true) {
    // A silent pipe must not keep Ctrl-C waiting.
    pool_.throw_if_cancelled();
    constexpr int patience_ms = 100;
    pollfd wanted{descriptor_.number(), POLLIN, 0};
    if (!size_ && poll(&wanted, 1, patience_ms) <= 0) continue;
    const auto got = read(descriptor_.number(), bytes, count);
    if (got >= 0) return got;
    if (errno != EINTR && errno != EAGAIN)
      fail_in(name_, "cannot be read: " + std::generic_category().message(errno));
  }
}

std::size_t ByteSource::read_inflated(char* bytes, std::size_t count) {
  z_stream& stream = *inflater_;
  stream.next_out = reinterpret_cast<Bytef*>(bytes);
  stream.avail_out = count;
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      ahead_.resize(1 << 16);
      stream.next_in = reinterpret_cast<Bytef*>(ahead_.data());
      stream.avail_in = read_stored(ahead_.data(), ahead_.size());
      if (stream.avail_in == 0 && within_member_) fail_in(name_, "the gzip data is cut short");
      if (stream.avail_in == 0) break;
    }
    if (!within_member_ && *stream.next_in == 0) {  // a tape or a download may pad with zeros
      ++stream.next_in;
      --stream.avail_in;
      continue;
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) fail_in(name_, "the gzip data is damaged");
    within_member_ = status != Z_STREAM_END;
    if (!within_member_) inflateReset(&stream);  // `cat a.gz b.gz` is a gzip file too
  }
  return count - stream.avail_out;
}

}  // namespace propense::tables

// Excel's .xlsx and .xlsm workbooks, which are zip archives of XML files.
#include <zip.h>

#include <functional>
#include <memory>
#include <utility>

#include "excel/worksheet.hpp"

namespace propense::readers {
namespace {

// A real sheet packs to between a fifth and a fiftieth.
constexpr std::int64_t most_unpacking = 200;

class ZipArchive {
 public:
  ZipArchive(const std::filesystem::path& file, std::int64_t allowance)
      : allowance_(allowance), left_(allowance) {
    int code = 0;
    archive_.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
    if (!archive_) refuse_as_damaged("its table of contents cannot be read");
  }

  bool read(const std::string& part, const std::function<bool(std::string_view)>& take) {
    zip_stat_t stated;
    if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &stated) != 0) return false;
    if (std::cmp_greater(stated.size, left_)) refuse_size(allowance_);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive_.get(), stated.index, 0), zip_fclose);
    if (!file) refuse_as_damaged(part + ": " + zip_strerror(archive_.get()));
    std::string block(1 << 16, '\0');
    while (const auto size = zip_fread(file.get(), block.data(), block.size())) {
      if (size < 0) refuse_as_damaged(part + ": " + zip_file_strerror(file.get()));
      left_ -= size;  // the stated size may be false
      if (left_ < 0) refuse_size(allowance_);
      if (!take(std::string_view(block).substr(0, size))) break;
    }
    return true;
  }

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::int64_t allowance_, left_;
};

}  // namespace

void read(const Request& request) {
  request.refuse_encoding();
  const std::int64_t allowance = request.allowance(most_unpacking);
  ZipArchive zip(request.file, allowance);
  const Archive archive = std::bind_front(&ZipArchive::read, &zip);
  read_worksheet(
      Workbook(archive), request, allowance, [](const Description& found) { send(found); },
      [](std::string_view rows) { send(rows); });
}

}  // namespace propense::readers

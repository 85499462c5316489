#include "api/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "ledger/sheet.hpp"
#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::api {
namespace {

void check_standard_output(bool succeeded) {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace

Output::Output(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs,
               runtime::ThreadPool& pool)
    : pool_(pool) {
  if (path == "-") return;
  runtime::check_output(path, inputs);
  if (ledger::holds_answers(path, pool)) {
    throw InputError(runtime::printable(path.string()) +
                     ": this sheet holds answers, which would be lost; choose another name");
  }
  file_.emplace(path);
}

void Output::write(std::string_view bytes) {
  if (file_) return file_->write(bytes);
  // A terminal would obey a cell's escape codes.
  std::string spelled;
  if (isatty(STDOUT_FILENO) != 0) bytes = spelled = runtime::printable(bytes, true);
  check_standard_output(std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size());
}

void Output::commit() {
  pool_.throw_if_cancelled();
  if (file_) return file_->commit();
  check_standard_output(std::fflush(stdout) == 0);
}

}  // namespace propense::api

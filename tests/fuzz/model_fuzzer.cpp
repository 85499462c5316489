// Any bytes are a model or an InputError, and a model that loads scores or fails without a crash.
#include <zlib.h>

#include <cstdint>
#include <cstring>

#include "fitting/model.hpp"
#include "propense/errors.hpp"

using namespace propense;

namespace {

// Mends the lengths and the checksum, which would turn nearly every mutation away at the door.
std::string with_valid_preamble(std::string bytes) {
  constexpr std::size_t preamble = 32;
  constexpr std::string_view header_end = "\"seed\":0}}";
  const auto end = bytes.find(header_end, preamble);
  if (end == std::string::npos) return bytes;
  const std::uint64_t header = end + header_end.size() - preamble;
  const std::uint64_t arrays = bytes.size() - preamble - header;
  std::memcpy(&bytes[16], &header, sizeof header);
  std::memcpy(&bytes[24], &arrays, sizeof arrays);
  const std::uint32_t checksum =
      crc32_z(0, reinterpret_cast<Bytef*>(&bytes[16]), bytes.size() - 16);
  std::memcpy(&bytes[12], &checksum, sizeof checksum);
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static runtime::Engine engine(1);
  bool is_loaded = false;
  try {
    const auto bytes = with_valid_preamble({reinterpret_cast<const char*>(data), size});
    const auto model = fitting::Model::from_bytes(engine, bytes, "fuzz");
    is_loaded = true;
    auto x = runtime::Matrix::dense(3, model.encoder.width());
    for (std::size_t k = 0; k < x.values.size(); ++k) x.values[k] = static_cast<double>(k % 5) - 2;
    std::set<std::string> warnings;
    model.predict(x, warnings);
  } catch (const InputError&) {
    return 0;
  } catch (const std::runtime_error&) {
    if (!is_loaded) throw;  // the host refuses scores that are not probabilities
  }
  return 0;
}

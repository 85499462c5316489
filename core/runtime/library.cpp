#include "runtime/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include "propense/errors.hpp"
#include "runtime/blas.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;
namespace {

constexpr const char* entry_symbol = "propense_entry";

template <class Header>
Header header_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Header)) {
    throw std::runtime_error("the file is cut short");
  }
  Header header{};
  std::memcpy(&header, bytes.data() + offset, sizeof header);
  return header;
}

// dlopen dies of a bus error on a truncated file, and runs a foreign library's constructors.
void check_before_loading(const fs::path& file) {
  const std::string bytes = read_file(file);
  if (!bytes.starts_with(ELFMAG)) throw std::runtime_error("not a shared library");
  const auto elf = header_at<Elf64_Ehdr>(bytes, 0);
  if (elf.e_ident[EI_CLASS] != ELFCLASS64) throw std::runtime_error("not a 64-bit library");
  for (unsigned i = 0; i < elf.e_phnum; ++i) {
    const auto segment = header_at<Elf64_Phdr>(bytes, elf.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_filesz > 0) header_at<char>(bytes, segment.p_offset + segment.p_filesz - 1);
  }
  if (bytes.find(entry_symbol) == std::string::npos) {
    throw std::runtime_error(fmt::format("not a plugin: it does not export {}", entry_symbol));
  }
}

const propense_plugin& open_plugin(const fs::path& file) {
  namespace mode = boost::dll::load_mode;
  // Instances and their messages can outlive any owner that might unload the library.
  const auto no_delete = static_cast<mode::type>(RTLD_NODELETE);
  boost::dll::shared_library library;
  boost::dll::fs::error_code error;
  library.load(fs::absolute(file), mode::rtld_now | mode::rtld_local | no_delete, error);
  if (error) {
    // Boost's own message ends in an unrelated errno.
    const char* cause = dlerror();
    throw std::runtime_error(cause != nullptr ? cause : "the system cannot load it");
  }
  if (!library.has(entry_symbol)) {
    throw std::runtime_error(fmt::format("not a plugin: it does not export {}", entry_symbol));
  }
  notice_blas(library.native());
  const propense_plugin* plugin = library.get<const propense_plugin*()>(entry_symbol)();
  if (plugin == nullptr) throw std::runtime_error("it failed while describing its components");
  return *plugin;
}

template <class Open>
std::vector<Component> components_of(const fs::path& file, const Open& open) {
  std::vector<Component> components;
  const auto refuse = [&](const char* cause) {
    throw InputError(printable(file.string()) + ": " + printable(cause));
  };
  try {
    const propense_plugin plugin = open();
    if (plugin.abi_version < 1 || plugin.abi_version > PROPENSE_ABI_VERSION) {
      throw std::runtime_error(
          fmt::format("built for plugin ABI {}, but this Propense knows only up to ABI {}",
                      plugin.abi_version, PROPENSE_ABI_VERSION));
    }
    for (const auto* const* at = plugin.components; at != nullptr && *at != nullptr; ++at) {
      components.emplace_back(**at, file);
    }
    if (components.empty()) throw std::runtime_error("it has no components");
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    refuse(error.what());
  } catch (...) {
    refuse("it threw while describing its components");
  }
  return components;
}

}  // namespace

std::vector<Component> load_library(const fs::path& file) {
  return components_of(file, [&] {
    check_before_loading(file);
    return widened(open_plugin(file));
  });
}

std::vector<Component> adopt_plugin(const propense_plugin& plugin, const fs::path& file) {
  return components_of(file, [&] { return widened(plugin); });
}

fs::path install_prefix() {
  static const fs::path prefix =
      fs::canonical(boost::dll::this_line_location()).parent_path().parent_path();
  return prefix;
}

}  // namespace propense::runtime

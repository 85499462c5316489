#include "runtime/blas.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"

namespace propense::runtime {
namespace {

constexpr const char* blas_library = "libopenblas.so.0";
constexpr std::size_t blas_buffer_bytes = 129 << 20;
constexpr std::size_t blas_code_bytes = 56 << 20;
constexpr std::size_t stack_bytes = 8 << 20;
// With an arena of the allocator.
constexpr std::size_t address_bytes_of_a_thread = blas_buffer_bytes + stack_bytes + (64 << 20);

struct Blas {
  std::mutex mutex;
  Lapack lapack;
  int (*get_threads)() = nullptr;
  void (*set_threads)(int) = nullptr;
  // A build for OpenMP asks these, which are of the calling thread, and ignores the two above.
  int (*get_own_threads)() = nullptr;
  void (*set_own_threads)(int) = nullptr;
  void* (*take_buffer)(int) = nullptr;
  void (*return_buffer)(void*) = nullptr;
  int most_threads = 1 << 20;
  int buffers = 0;  // that were mapped ahead
  bool has_no_room = false;
  int users = 0;
  int their_threads = 1;

  void take() {
    their_threads = get_threads();
    if (their_threads != 1) set_threads(1);
  }
};

Blas& blas() {
  static Blas shared;
  return shared;
}

template <class Function>
bool look_up(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

bool has_room_for(std::size_t bytes) {
  void* const start =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED && munmap(start, bytes) == 0;
}

// OpenBLAS maps a buffer when a thread first needs one, keeps it, and tries for ever if there is no
// room. So they are mapped now, before the data takes that room.
int map_buffers(Blas& shared, int wanted) {
  std::vector<void*> held;
  while (std::ssize(held) < wanted &&
         (std::ssize(held) < shared.buffers || has_room_for(blas_buffer_bytes)))
    held.push_back(shared.take_buffer(0));
  for (void* buffer : held) shared.return_buffer(buffer);
  shared.buffers = std::max(shared.buffers, static_cast<int>(held.size()));
  shared.has_no_room = held.empty();
  return static_cast<int>(held.size());
}

// As many as OpenBLAS starts when it is loaded.
std::size_t threads_at_start() {
  constexpr long most_in_any_build = 128;
  const long threads = std::clamp<long>(std::thread::hardware_concurrency(), 1, most_in_any_build);
  for (const char* variable : {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* value = std::getenv(variable);
    if (const long asked = value != nullptr ? std::strtol(value, nullptr, 10) : 0; asked > 0)
      return std::min(threads, asked);
  }
  return threads;
}

}  // namespace

void require_room_to_load_blas() {
  const std::lock_guard lock(blas().mutex);
  if (blas().set_threads != nullptr || !address_limit()) return;
  if (void* loaded = dlopen(blas_library, RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(loaded);
    return;
  }
  const std::size_t threads = threads_at_start();
  const std::size_t bytes = blas_code_bytes + threads * (blas_buffer_bytes + stack_bytes);
  if (has_room_for(bytes)) return;
  throw InputError(fmt::format(
      "the limit on address space (ulimit -v) leaves no room for the {} MB that OpenBLAS takes as "
      "it loads; raise it{}",
      bytes >> 20, threads > 1 ? ", or set OPENBLAS_NUM_THREADS=1" : ""));
}

void notice_blas(void* library) {
  Blas& shared = blas();
  const std::lock_guard lock(shared.mutex);
  if (shared.set_threads != nullptr ||
      !look_up(library, "openblas_get_num_threads", shared.get_threads))
    return;
  look_up(library, "openblas_set_num_threads", shared.set_threads);
  look_up(library, "dsyrk_", shared.lapack.dsyrk);
  look_up(library, "dpstrf_", shared.lapack.dpstrf);
  if (look_up(library, "blas_memory_free", shared.return_buffer))
    look_up(library, "blas_memory_alloc", shared.take_buffer);
  constexpr int by_openmp = 2;
  if (int (*kind)() = nullptr; look_up(library, "openblas_get_parallel", kind) &&
                               kind() == by_openmp &&
                               look_up(library, "omp_get_max_threads", shared.get_own_threads))
    look_up(library, "omp_set_num_threads", shared.set_own_threads);
  if (const char* (*describe)() = nullptr; look_up(library, "openblas_get_config", describe)) {
    constexpr std::string_view key = "MAX_THREADS=";
    const std::string_view built = describe();
    if (const auto at = built.find(key); at != std::string_view::npos)
      shared.most_threads = static_cast<int>(std::strtol(&built[at + key.size()], nullptr, 10));
  }
  if (shared.users > 0) shared.take();
}

Lapack lapack() {
  const auto found = [] {
    const std::lock_guard lock(blas().mutex);
    return blas().lapack;
  };
  if (found().dpstrf == nullptr) {
    require_room_to_load_blas();
    if (void* library = dlopen(blas_library, RTLD_NOW | RTLD_LOCAL)) notice_blas(library);
    if (found().dpstrf == nullptr) throw std::runtime_error("no OpenBLAS with LAPACK was found");
    threads_that_blas_allows(1);  // maps its buffer
  }
  return found();
}

int threads_that_blas_allows(int wanted) {
  Blas& shared = blas();
  const std::lock_guard lock(shared.mutex);
  wanted = std::min(wanted, shared.most_threads);
  if (const auto limit = address_limit()) {
    // Half is left for the data.
    const auto affordable = std::max<std::size_t>(1, *limit / 2 / address_bytes_of_a_thread);
    wanted = static_cast<int>(std::min<std::size_t>(wanted, affordable));
    if (shared.take_buffer != nullptr) wanted = map_buffers(shared, wanted);
  }
  return std::max(1, wanted);
}

void keep_blas_serial_on_this_thread() {
  const std::lock_guard lock(blas().mutex);
  if (blas().set_own_threads != nullptr) blas().set_own_threads(1);
}

SerialBlas::SerialBlas() {
  Blas& shared = blas();
  const std::lock_guard lock(shared.mutex);
  if (shared.has_no_room) {
    throw InputError(
        "the limit on address space (ulimit -v) leaves no room for the 128 MB that OpenBLAS works "
        "in; raise it");
  }
  if (shared.set_own_threads != nullptr) own_threads_ = shared.get_own_threads();
  if (shared.users++ == 0 && shared.set_threads != nullptr) shared.take();
  if (own_threads_ != 1) shared.set_own_threads(1);
}

SerialBlas::~SerialBlas() {
  Blas& shared = blas();
  const std::lock_guard lock(shared.mutex);
  if (--shared.users == 0 && shared.their_threads != 1) shared.set_threads(shared.their_threads);
  if (shared.set_own_threads != nullptr) shared.set_own_threads(own_threads_);
}

}  // namespace propense::runtime

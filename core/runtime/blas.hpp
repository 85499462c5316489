// The host borrows the OpenBLAS that plugins bring, and keeps it within its limits. Linking it
// would load it before `main`, where too little address space makes it hang.
#pragma once

#include <cstddef>

namespace propense::runtime {

// Recent builds of OpenBLAS map a buffer for each of their threads as they load, and try for ever.
// Throws InputError if it is yet to be loaded and there is no room for that.
void require_room_to_load_blas();

// Looks for OpenBLAS among what a loaded library depends on.
void notice_blas(void* library);

// In Fortran's convention: column-major, and each letter's length comes last.
struct Lapack {
  void (*dsyrk)(const char* triangle, const char* transposed, const int* size, const int* count,
                const double* alpha, const double* z, const int* z_stride, const double* beta,
                double* a, const int* a_stride, std::size_t, std::size_t) = nullptr;
  void (*dpstrf)(const char* triangle, const int* size, double* a, const int* stride, int* pivots,
                 int* rank, const double* tolerance, double* work, int* status,
                 std::size_t) = nullptr;
};

// Loads OpenBLAS if no plugin has. Call its routines only while a SerialBlas lives.
Lapack lapack();

// How many of the wanted threads may call BLAS at once: no more than it was built for, and than
// there is address space for. At least 1.
int threads_that_blas_allows(int wanted);

// While any of these lives, the OpenBLAS that plugins share runs on one thread: its own threads
// fight ours, and their number changes the last bits of results. The embedding program gets its
// setting back afterwards. Throws InputError if there is no room for BLAS to work in.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  int own_threads_ = 1;  // of this thread, in a build for OpenMP
};

// For a thread of the pool, which no other code shares.
void keep_blas_serial_on_this_thread();

}  // namespace propense::runtime

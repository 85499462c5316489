// The only code that knows MPI, which it calls from the main thread alone.
#pragma once

#include <cstdint>
#include <vector>

#include "propense/experiment.hpp"

namespace propense::mpi {

// This process among the others, from MPI_Init to MPI_Finalize.
class Ranks {
 public:
  Ranks();
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  int own() const { return own_; }
  int count() const { return count_; }

  // Every rank calls this together. Returns the lowest that has failed, or count().
  int first_failed(bool has_failed) const;
  // Ends every rank.
  [[noreturn]] static void abort(int status);

  // Rank 0 deals the cells one at a time to whichever rank is free, itself included, and keeps
  // their records. The other ranks serve it until none is left.
  void lead(Experiment& experiment, const std::vector<std::int64_t>& cells, Session& session) const;
  static void serve(Experiment& experiment);

 private:
  int own_ = 0;
  int count_ = 1;
};

}  // namespace propense::mpi

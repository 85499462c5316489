#include "ranks.hpp"

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

namespace propense::mpi {
namespace {

constexpr int leader = 0;
constexpr int tag = 0;
constexpr std::int64_t no_cell = -1;

// MPI's own waits spin, and would take a core from the fits.
MPI_Status await_message(int source) {
  for (MPI_Status status;; std::this_thread::sleep_for(std::chrono::microseconds(500))) {
    int has_arrived = 0;
    MPI_Iprobe(source, tag, MPI_COMM_WORLD, &has_arrived, &status);
    if (has_arrived != 0) return status;
  }
}

std::string receive_record(const MPI_Status& message) {
  int size = 0;
  MPI_Get_count(&message, MPI_CHAR, &size);
  std::string record(size, '\0');
  MPI_Recv(record.data(), size, MPI_CHAR, message.MPI_SOURCE, tag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return record;
}

}  // namespace

Ranks::Ranks() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
}

Ranks::~Ranks() { MPI_Finalize(); }

int Ranks::first_failed(bool has_failed) const {
  int first = has_failed ? own_ : count_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return first;
}

void Ranks::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void Ranks::lead(Experiment& experiment, const std::vector<std::int64_t>& cells,
                 Session& session) const {
  std::atomic<std::size_t> dealt = 0;
  const auto next_cell = [&] {
    const std::size_t position = dealt++;
    return position < cells.size() ? cells[position] : no_cell;
  };
  std::vector<std::int64_t> cell_of(count_, no_cell);
  int busy = 0;
  const auto deal_to = [&](int rank) {
    cell_of[rank] = next_cell();
    MPI_Send(&cell_of[rank], 1, MPI_INT64_T, rank, tag, MPI_COMM_WORLD);
    if (cell_of[rank] != no_cell) ++busy;
  };
  for (int rank = 1; rank < count_; ++rank) deal_to(rank);
  auto own_share = std::async(std::launch::async, [&] {
    for (auto cell = next_cell(); cell != no_cell; cell = next_cell()) {
      experiment.keep(cell, experiment.compute(cell));
    }
  });
  try {
    for (; busy > 0; --busy) {
      const MPI_Status message = await_message(MPI_ANY_SOURCE);
      experiment.keep(cell_of[message.MPI_SOURCE], receive_record(message));
      deal_to(message.MPI_SOURCE);
    }
  } catch (...) {
    session.cancel();  // or leaving would wait for own_share to do all the rest
    throw;
  }
  own_share.get();
}

void Ranks::serve(Experiment& experiment) {
  while (true) {
    std::int64_t cell = no_cell;
    await_message(leader);
    MPI_Recv(&cell, 1, MPI_INT64_T, leader, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (cell == no_cell) return;
    const std::string record = experiment.compute(cell);
    MPI_Send(record.data(), static_cast<int>(record.size()), MPI_CHAR, leader, tag, MPI_COMM_WORLD);
  }
}

}  // namespace propense::mpi

// Measures how far each node's clock is from that of rank 0, by exchanging messages with it.
#pragma once

#include <mpi.h>

#include <vector>

namespace tracewind::recorder::mpi {

class ClockOffsets {
 public:
  // Finds the ranks that share a clock, and journals the first of them. Collective over the world.
  ClockOffsets();

  // Journals the offset on the first rank of each clock. All ranks call it, at the run's start and end.
  void measure() const;

 private:
  void serve(int leader) const;
  void ask() const;

  int rank_ = 0;
  std::vector<int> leaders_;          // of the clocks other than that of rank 0
  MPI_Comm channel_ = MPI_COMM_NULL;  // apart from the program's messages
};

}  // namespace tracewind::recorder::mpi

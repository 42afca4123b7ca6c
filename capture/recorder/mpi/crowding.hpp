// Whether ranks have to share cores, which decides between the two clocks.
#pragma once

namespace tracewind::recorder::mpi {

struct Crowding {
  int ranks;
  int cores;

  int excess() const { return ranks - cores; }
};

// The job's worst case of ranks that compete for a set of cores. Collective over the world.
Crowding worst_crowding();

}  // namespace tracewind::recorder::mpi

// Whether ranks and their threads have to share cores, which decides between the two clocks.
#pragma once

#include "capture/recorder/cores.hpp"

namespace tracewind::recorder::mpi {

// The job's worst case, if this rank runs so many threads. Collective over the world.
Crowding worst_crowding(int threads);

}  // namespace tracewind::recorder::mpi

// The handler of the blocking collectives.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/volumes.hpp"
#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

void write_collective(Thread& thread, const Communicator& communicator, const Volume& volume);

// `kMeasure` is the collective's function from volumes.hpp.
template <auto kMeasure, class Real, class... Arguments>
int collective(Thread& thread, Real real, Arguments... arguments) {
  const int result = real(arguments...);
  if (result != MPI_SUCCESS) return result;
  if (const auto communicator = Communicators::get().find(last_of(arguments...))) {
    write_collective(thread, *communicator, kMeasure(*communicator, arguments...));
  }
  return result;
}

}  // namespace tracewind::recorder::mpi

// Handlers of the calls that begin and end a program's use of MPI, and with it the recording.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

// Returns whether this process can be recorded.
bool prepare_init();
void record_init(Thread& thread);

template <class Real, class... Arguments>
int init(Thread& thread, Real real, Arguments... arguments) {
  const bool is_prepared = prepare_init();
  const int result = real(arguments...);
  if (result == MPI_SUCCESS && is_prepared) record_init(thread);
  return result;
}

int finalize(Thread& thread, decltype(PMPI_Finalize)* real);

}  // namespace tracewind::recorder::mpi

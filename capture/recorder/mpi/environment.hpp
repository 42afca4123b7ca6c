// Handlers of the calls that begin and end a program's use of MPI, and with it the recording.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

// Fails the recording if the program has loaded another MPI library than the recorder was linked with.
void check_library();
void record_init(Thread& thread);

template <class Real, class... Arguments>
int init(Thread& thread, Real real, Arguments... arguments) {
  check_library();
  const int result = real(arguments...);
  if (result == MPI_SUCCESS) record_init(thread);
  return result;
}

int finalize(Thread& thread, decltype(PMPI_Finalize)* real);

}  // namespace tracewind::recorder::mpi

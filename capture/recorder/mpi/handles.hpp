// Handlers of the calls that make and free communicators. As in Score-P, these are collectives without data.
#pragma once

#include <mpi.h>

#include <initializer_list>

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

// Writes a CREATE_HANDLE or DESTROY_HANDLE collective on `over`, in which `handles` begin or end.
void write_handle_collective(Thread& thread, OTF2_CollectiveOp operation, OTF2_CommRef over,
                             std::initializer_list<std::optional<Communicator>> handles);

void record_creation(Thread& thread, MPI_Comm parent, MPI_Comm created);

// For a call that takes the parent first and gives the new communicator last.
template <class Real, class... Arguments>
int create_communicator(Thread& thread, Real real, Arguments... arguments) {
  const int result = real(arguments...);
  if (result == MPI_SUCCESS) record_creation(thread, first_of(arguments...), *last_of(arguments...));
  return result;
}

// Intercommunicators are not recorded, so their handles must not pass for ones that were in use before.
template <class Real, class... Arguments>
int create_intercommunicator(Thread&, Real real, Arguments... arguments) {
  const int result = real(arguments...);
  if (result == MPI_SUCCESS) Communicators::get().remove(*last_of(arguments...));
  return result;
}

int comm_create_group(Thread& thread, decltype(PMPI_Comm_create_group)* real, MPI_Comm parent,
                      MPI_Group group, int tag, MPI_Comm* created);
int comm_idup(Thread& thread, decltype(PMPI_Comm_idup)* real, MPI_Comm parent, MPI_Comm* created,
              MPI_Request* request);
int comm_free(Thread& thread, decltype(PMPI_Comm_free)* real, MPI_Comm* handle);

}  // namespace tracewind::recorder::mpi

// The calls that make and free communicators. As in Score-P, these are collectives without data.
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
void record_creation_by_members(Thread& thread, const Origin& origin, MPI_Comm created);
void record_idup(Thread& thread, MPI_Comm parent, MPI_Comm created, const MPI_Request* request);

// For a call that all of a parent make, which takes the parent first and gives the new communicator last.
template <class... Arguments>
void create_communicator(Thread& thread, Arguments... arguments) {
  record_creation(thread, argument<0>(arguments...), *argument<-1>(arguments...));
}

// For a call that only the members of the new communicator make.
template <class... Arguments>
void connect_members(Thread& thread, Arguments... arguments) {
  record_creation_by_members(thread, {}, *argument<-1>(arguments...));
}

template <class... Arguments>
void comm_idup(Thread& thread, Arguments... arguments) {
  record_idup(thread, argument<0>(arguments...), *argument<-2>(arguments...), argument<-1>(arguments...));
}

void comm_create_group(Thread& thread, MPI_Comm parent, MPI_Group, int tag, const MPI_Comm* created);
int comm_free(Thread& thread, decltype(PMPI_Comm_free)* real, MPI_Comm* handle);

}  // namespace tracewind::recorder::mpi

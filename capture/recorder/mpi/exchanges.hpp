// MPI_Isendrecv: a send and a receive under one request.
//
// MPICH 4.0 leaves that request's status empty, so the receive is described by the call's arguments.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "capture/recorder/mpi/transfers.hpp"

namespace tracewind::recorder::mpi {

void isendrecv(Thread& thread, const void*, MPI_Count send_count, MPI_Datatype send_type, int receiver,
               int send_tag, void*, MPI_Count recv_count, MPI_Datatype recv_type, int sender, int recv_tag,
               MPI_Comm comm, const MPI_Request* request);
void isendrecv_replace(Thread& thread, void* buffer, MPI_Count count, MPI_Datatype type, int receiver,
                       int send_tag, int sender, int recv_tag, MPI_Comm comm, const MPI_Request* request);

// Either half may be silent. The receive must name its sender, tag and size.
void start_exchange(Thread& thread, const Transfer& send, const Transfer& receive,
                    const MPI_Request* request);
void write_exchange_completion(Thread& thread, const Request& request);

}  // namespace tracewind::recorder::mpi

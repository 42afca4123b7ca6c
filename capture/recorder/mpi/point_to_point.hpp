// Handlers of the calls that send and receive. Only the region tells the send modes apart.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

int send(Thread& thread, decltype(PMPI_Send)* real, const void* buffer, int count, MPI_Datatype type,
         int peer, int tag, MPI_Comm comm);
int recv(Thread& thread, decltype(PMPI_Recv)* real, void* buffer, int count, MPI_Datatype type, int peer,
         int tag, MPI_Comm comm, MPI_Status* status);
int sendrecv(Thread& thread, decltype(PMPI_Sendrecv)* real, const void* send_buffer, int send_count,
             MPI_Datatype send_type, int receiver, int send_tag, void* recv_buffer, int recv_count,
             MPI_Datatype recv_type, int sender, int recv_tag, MPI_Comm comm, MPI_Status* status);
int sendrecv_replace(Thread& thread, decltype(PMPI_Sendrecv_replace)* real, void* buffer, int count,
                     MPI_Datatype type, int receiver, int send_tag, int sender, int recv_tag, MPI_Comm comm,
                     MPI_Status* status);
int isend(Thread& thread, decltype(PMPI_Isend)* real, const void* buffer, int count, MPI_Datatype type,
          int peer, int tag, MPI_Comm comm, MPI_Request* request);
int irecv(Thread& thread, decltype(PMPI_Irecv)* real, void* buffer, int count, MPI_Datatype type, int peer,
          int tag, MPI_Comm comm, MPI_Request* request);

}  // namespace tracewind::recorder::mpi

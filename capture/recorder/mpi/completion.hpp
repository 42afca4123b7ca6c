// Handlers of the calls that complete requests. Each writes one record for every request that it finished.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/requests.hpp"
#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

void write_arrival(Thread& thread, const Request& receive, const MPI_Status& status);

// For a nonblocking call on a file, which gives its request last.
template <class... Arguments>
void file_request(Thread&, Arguments... arguments) {
  Requests::get().start({Request::File}, argument<-1>(arguments...));
}

int wait(Thread& thread, decltype(PMPI_Wait)* real, MPI_Request* request, MPI_Status* status);
int test(Thread& thread, decltype(PMPI_Test)* real, MPI_Request* request, int* done, MPI_Status* status);
int waitall(Thread& thread, decltype(PMPI_Waitall)* real, int count, MPI_Request* requests,
            MPI_Status* statuses);
int testall(Thread& thread, decltype(PMPI_Testall)* real, int count, MPI_Request* requests, int* done,
            MPI_Status* statuses);
int waitany(Thread& thread, decltype(PMPI_Waitany)* real, int count, MPI_Request* requests, int* index,
            MPI_Status* status);
int testany(Thread& thread, decltype(PMPI_Testany)* real, int count, MPI_Request* requests, int* index,
            int* done, MPI_Status* status);
// For MPI_Waitsome and MPI_Testsome.
int some(Thread& thread, decltype(PMPI_Waitsome)* real, int count, MPI_Request* requests, int* done_count,
         int* indices, MPI_Status* statuses);
int request_get_status(Thread& thread, decltype(PMPI_Request_get_status)* real, MPI_Request request,
                       int* done, MPI_Status* status);
int request_free(Thread& thread, decltype(PMPI_Request_free)* real, MPI_Request* request);

}  // namespace tracewind::recorder::mpi

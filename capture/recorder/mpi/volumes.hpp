// What one rank sends and receives in each collective, from the call's own arguments.
//
// `sent` and `received` follow Score-P: they count as if each rank sent straight to every other and to
// itself, and leave out the rank's own block under MPI_IN_PLACE. `block` is the true size, whether in place
// or not.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

#include "capture/recorder/mpi/communicators.hpp"

namespace tracewind::recorder::mpi {

struct Volume {
  OTF2_CollectiveOp operation;
  std::uint64_t block_bytes = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t received_bytes = 0;
  std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
  std::vector<std::uint64_t>
      bytes_to_peer{};  // NOLINT(readability-redundant-member-init): lets it be left out
};

namespace volume {

using Comm = const Communicator&;

Volume barrier(Comm comm, MPI_Comm);
Volume bcast(Comm comm, void*, int count, MPI_Datatype type, int root, MPI_Comm);
Volume reduce(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, int root, MPI_Comm);
Volume gather(Comm comm, const void* send, int send_count, MPI_Datatype send_type, void*, int recv_count,
              MPI_Datatype recv_type, int root, MPI_Comm);
Volume gatherv(Comm comm, const void* send, int send_count, MPI_Datatype send_type, void*,
               const int* recv_counts, const int*, MPI_Datatype recv_type, int root, MPI_Comm);
Volume scatter(Comm comm, const void*, int send_count, MPI_Datatype send_type, void* recv, int recv_count,
               MPI_Datatype recv_type, int root, MPI_Comm);
Volume scatterv(Comm comm, const void*, const int* send_counts, const int*, MPI_Datatype send_type,
                void* recv, int recv_count, MPI_Datatype recv_type, int root, MPI_Comm);
Volume allreduce(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm);
Volume allgather(Comm comm, const void* send, int, MPI_Datatype, void*, int recv_count,
                 MPI_Datatype recv_type, MPI_Comm);
Volume allgatherv(Comm comm, const void* send, int, MPI_Datatype, void*, const int* recv_counts, const int*,
                  MPI_Datatype recv_type, MPI_Comm);
Volume alltoall(Comm comm, const void* send, int, MPI_Datatype, void*, int recv_count, MPI_Datatype recv_type,
                MPI_Comm);
Volume alltoallv(Comm comm, const void* send, const int* send_counts, const int*, MPI_Datatype send_type,
                 void*, const int* recv_counts, const int*, MPI_Datatype recv_type, MPI_Comm);
Volume alltoallw(Comm comm, const void* send, const int* send_counts, const int*,
                 const MPI_Datatype* send_types, void*, const int* recv_counts, const int*,
                 const MPI_Datatype* recv_types, MPI_Comm);
Volume reduce_scatter(Comm comm, const void* send, void*, const int* counts, MPI_Datatype type, MPI_Op,
                      MPI_Comm);
Volume reduce_scatter_block(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op,
                            MPI_Comm);
Volume scan(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm);
Volume exscan(Comm comm, const void*, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm);

}  // namespace volume
}  // namespace tracewind::recorder::mpi

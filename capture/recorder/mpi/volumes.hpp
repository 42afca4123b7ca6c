// What one rank sends and receives in each collective, from the call's own arguments up to the communicator.
//
// `sent` and `received` follow Score-P: they count as if each rank sent straight to every peer and to itself,
// and leave out the rank's own block under MPI_IN_PLACE. `block` is the true size, whether in place or not.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi {

struct Volume {
  OTF2_CollectiveOp operation = OTF2_COLLECTIVE_OP_BARRIER;
  std::uint64_t block_bytes = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t received_bytes = 0;
  std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
};

namespace volume {

struct PeerBytes {
  int peer;
  std::uint64_t bytes;
};

// A collective's communicator, and the thread to whose call any sizes for single peers are written.
struct Scope : Communicator {
  Thread& thread;
  std::vector<PeerBytes>* kept = nullptr;  // where they go instead, for the starts of a persistent collective

  void write_bytes_to(int peer, std::uint64_t bytes) const {
    if (bytes == 0) return;
    if (kept != nullptr) {
      kept->push_back({peer, bytes});
    } else {
      thread.write<Record::BytesToPeer>(peer, bytes);
    }
  }
};

using Comm = const Scope&;
using Count = MPI_Count;
using Type = MPI_Datatype;
using Buffer = const void*;
using Offsets = const void*;

Volume barrier(Comm comm, MPI_Comm);
Volume bcast(Comm comm, Buffer, Count count, Type type, int root, MPI_Comm);
Volume reduce(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, int root, MPI_Comm);
Volume gather(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
              Type recv_type, int root, MPI_Comm);
Volume gatherv(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Counts recv_counts, Offsets,
               Type recv_type, int root, MPI_Comm);
Volume scatter(Comm comm, Buffer, Count send_count, Type send_type, Buffer recv, Count recv_count,
               Type recv_type, int root, MPI_Comm);
Volume scatterv(Comm comm, Buffer, Counts send_counts, Offsets, Type send_type, Buffer recv, Count recv_count,
                Type recv_type, int root, MPI_Comm);
Volume allreduce(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm);
Volume allgather(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
                 Type recv_type, MPI_Comm);
Volume allgatherv(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Counts recv_counts,
                  Offsets, Type recv_type, MPI_Comm);
Volume alltoall(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
                Type recv_type, MPI_Comm);
Volume alltoallv(Comm comm, Buffer send, Counts send_counts, Offsets, Type send_type, Buffer,
                 Counts recv_counts, Offsets, Type recv_type, MPI_Comm);
Volume alltoallw(Comm comm, Buffer send, Counts send_counts, Offsets, const Type* send_types, Buffer,
                 Counts recv_counts, Offsets, const Type* recv_types, MPI_Comm);
Volume reduce_scatter(Comm comm, Buffer send, Buffer, Counts counts, Type type, MPI_Op, MPI_Comm);
Volume reduce_scatter_block(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm);
Volume scan(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm);
Volume exscan(Comm comm, Buffer, Buffer, Count count, Type type, MPI_Op, MPI_Comm);

// Each of these is an ALLTOALLV along the edges of the communicator's topology.
Volume neighbor_alltoall(Comm comm, Buffer, Count send_count, Type send_type, Buffer, Count recv_count,
                         Type recv_type, MPI_Comm handle);
Volume neighbor_allgatherv(Comm comm, Buffer, Count send_count, Type send_type, Buffer, Counts recv_counts,
                           Offsets, Type recv_type, MPI_Comm handle);
Volume neighbor_alltoallv(Comm comm, Buffer, Counts send_counts, Offsets, Type send_type, Buffer,
                          Counts recv_counts, Offsets, Type recv_type, MPI_Comm handle);
Volume neighbor_alltoallw(Comm comm, Buffer, Counts send_counts, Offsets, const Type* send_types, Buffer,
                          Counts recv_counts, Offsets, const Type* recv_types, MPI_Comm handle);

}  // namespace volume
}  // namespace tracewind::recorder::mpi

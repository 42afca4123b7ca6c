#include "capture/recorder/mpi/volumes.hpp"

#include <numeric>
#include <utility>

#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi::volume {
namespace {

using Bytes = std::uint64_t;

Bytes total_of(Comm comm, const int* counts, MPI_Datatype type) {
  return bytes_of(std::accumulate(counts, counts + comm.size, std::int64_t{0}), type);
}

Bytes kept_in_place(const void* buffer, Bytes block) { return buffer == MPI_IN_PLACE ? block : 0; }

// Each rank sends its block to the root. `total` and `buffer` matter only there.
Volume to_root(OTF2_CollectiveOp operation, Comm comm, int root, const void* buffer, Bytes block,
               Bytes total) {
  const auto root_rank = static_cast<std::uint32_t>(root);
  if (comm.rank != root) return {operation, block, block, 0, root_rank};
  const Bytes kept = kept_in_place(buffer, block);
  return {operation, block, block - kept, total - kept, root_rank};
}

Volume from_root(OTF2_CollectiveOp operation, Comm comm, int root, const void* buffer, Bytes block,
                 Bytes total) {
  Volume volume = to_root(operation, comm, root, buffer, block, total);
  std::swap(volume.sent_bytes, volume.received_bytes);
  return volume;
}

Volume among_all(OTF2_CollectiveOp operation, const void* send, Bytes block, Bytes sent, Bytes received) {
  const Bytes kept = kept_in_place(send, block);
  return {operation, block, sent - kept, received - kept};
}

Volume evenly_among_all(OTF2_CollectiveOp operation, Comm comm, const void* send, Bytes block) {
  return among_all(operation, send, block, comm.size * block, comm.size * block);
}

// In place, the arguments for sending are ignored, and a rank sends each peer as much as it receives from it.
template <class ToPeer, class FromPeer>
Volume peer_by_peer(OTF2_CollectiveOp operation, Comm comm, const void* send, ToPeer to, FromPeer from) {
  Volume volume = {operation};
  volume.bytes_to_peer.reserve(comm.size);
  for (int peer = 0; peer < comm.size; ++peer) {
    const Bytes received = from(peer);
    volume.bytes_to_peer.push_back(send == MPI_IN_PLACE ? received : to(peer));
    volume.block_bytes += volume.bytes_to_peer.back();
    volume.received_bytes += received;
  }
  const Bytes kept = kept_in_place(send, volume.bytes_to_peer[comm.rank]);
  volume.sent_bytes = volume.block_bytes - kept;
  volume.received_bytes -= kept;
  return volume;
}

}  // namespace

Volume barrier(Comm, MPI_Comm) { return {OTF2_COLLECTIVE_OP_BARRIER}; }

Volume bcast(Comm comm, void*, int count, MPI_Datatype type, int root, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return from_root(OTF2_COLLECTIVE_OP_BCAST, comm, root, nullptr, block, comm.size * block);
}

Volume reduce(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, int root, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return to_root(OTF2_COLLECTIVE_OP_REDUCE, comm, root, send, block, comm.size * block);
}

Volume gather(Comm comm, const void* send, int send_count, MPI_Datatype send_type, void*, int recv_count,
              MPI_Datatype recv_type, int root, MPI_Comm) {
  const Bytes block = comm.rank == root ? bytes_of(recv_count, recv_type) : bytes_of(send_count, send_type);
  return to_root(OTF2_COLLECTIVE_OP_GATHER, comm, root, send, block, comm.size * block);
}

Volume gatherv(Comm comm, const void* send, int send_count, MPI_Datatype send_type, void*,
               const int* recv_counts, const int*, MPI_Datatype recv_type, int root, MPI_Comm) {
  const bool is_root = comm.rank == root;
  const Bytes block = is_root ? bytes_of(recv_counts[root], recv_type) : bytes_of(send_count, send_type);
  const Bytes total = is_root ? total_of(comm, recv_counts, recv_type) : 0;
  return to_root(OTF2_COLLECTIVE_OP_GATHERV, comm, root, send, block, total);
}

Volume scatter(Comm comm, const void*, int send_count, MPI_Datatype send_type, void* recv, int recv_count,
               MPI_Datatype recv_type, int root, MPI_Comm) {
  const Bytes block = comm.rank == root ? bytes_of(send_count, send_type) : bytes_of(recv_count, recv_type);
  return from_root(OTF2_COLLECTIVE_OP_SCATTER, comm, root, recv, block, comm.size * block);
}

Volume scatterv(Comm comm, const void*, const int* send_counts, const int*, MPI_Datatype send_type,
                void* recv, int recv_count, MPI_Datatype recv_type, int root, MPI_Comm) {
  const bool is_root = comm.rank == root;
  const Bytes block = is_root ? bytes_of(send_counts[root], send_type) : bytes_of(recv_count, recv_type);
  const Bytes total = is_root ? total_of(comm, send_counts, send_type) : 0;
  return from_root(OTF2_COLLECTIVE_OP_SCATTERV, comm, root, recv, block, total);
}

Volume allreduce(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLREDUCE, comm, send, bytes_of(count, type));
}

Volume allgather(Comm comm, const void* send, int, MPI_Datatype, void*, int recv_count,
                 MPI_Datatype recv_type, MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLGATHER, comm, send, bytes_of(recv_count, recv_type));
}

Volume allgatherv(Comm comm, const void* send, int, MPI_Datatype, void*, const int* recv_counts, const int*,
                  MPI_Datatype recv_type, MPI_Comm) {
  const Bytes block = bytes_of(recv_counts[comm.rank], recv_type);
  return among_all(OTF2_COLLECTIVE_OP_ALLGATHERV, send, block, comm.size * block,
                   total_of(comm, recv_counts, recv_type));
}

Volume alltoall(Comm comm, const void* send, int, MPI_Datatype, void*, int recv_count, MPI_Datatype recv_type,
                MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLTOALL, comm, send, bytes_of(recv_count, recv_type));
}

Volume alltoallv(Comm comm, const void* send, const int* send_counts, const int*, MPI_Datatype send_type,
                 void*, const int* recv_counts, const int*, MPI_Datatype recv_type, MPI_Comm) {
  const auto to = [=](int peer) { return bytes_of(send_counts[peer], send_type); };
  const auto from = [=](int peer) { return bytes_of(recv_counts[peer], recv_type); };
  return peer_by_peer(OTF2_COLLECTIVE_OP_ALLTOALLV, comm, send, to, from);
}

Volume alltoallw(Comm comm, const void* send, const int* send_counts, const int*,
                 const MPI_Datatype* send_types, void*, const int* recv_counts, const int*,
                 const MPI_Datatype* recv_types, MPI_Comm) {
  const auto to = [=](int peer) { return bytes_of(send_counts[peer], send_types[peer]); };
  const auto from = [=](int peer) { return bytes_of(recv_counts[peer], recv_types[peer]); };
  return peer_by_peer(OTF2_COLLECTIVE_OP_ALLTOALLW, comm, send, to, from);
}

Volume reduce_scatter(Comm comm, const void* send, void*, const int* counts, MPI_Datatype type, MPI_Op,
                      MPI_Comm) {
  const Bytes block = bytes_of(counts[comm.rank], type);
  return among_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER, send, block, total_of(comm, counts, type),
                   comm.size * block);
}

Volume reduce_scatter_block(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op,
                            MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, comm, send, bytes_of(count, type));
}

Volume scan(Comm comm, const void* send, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return among_all(OTF2_COLLECTIVE_OP_SCAN, send, block, (comm.size - comm.rank) * block,
                   (comm.rank + 1) * block);
}

Volume exscan(Comm comm, const void*, void*, int count, MPI_Datatype type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return {OTF2_COLLECTIVE_OP_EXSCAN, block, (comm.size - comm.rank - 1) * block, comm.rank * block};
}

}  // namespace tracewind::recorder::mpi::volume

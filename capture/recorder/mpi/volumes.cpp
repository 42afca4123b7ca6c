#include "capture/recorder/mpi/volumes.hpp"

#include <utility>

namespace tracewind::recorder::mpi::volume {
namespace {

using Bytes = std::uint64_t;

Bytes total_of(int ranks, Counts counts, Type type) {
  Count total = 0;
  for (int rank = 0; rank < ranks; ++rank) total += counts[rank];
  return bytes_of(total, type);
}

Bytes kept_in_place(Buffer buffer, Bytes block) { return buffer == MPI_IN_PLACE ? block : 0; }

struct AtRoot {
  Bytes block;
  Bytes total;
};

AtRoot even_blocks(Comm comm, Count count, Type type) {
  const Bytes block = bytes_of(count, type);
  return {block, comm.peers * block};
}

// The root of an intercommunicator has no block of its own among them.
AtRoot uneven_blocks(Comm comm, Counts counts, Type type) {
  return {comm.is_inter ? 0 : bytes_of(counts[comm.rank], type), total_of(comm.peers, counts, type)};
}

// Each rank sends its block to the root. Arguments are valid only on the side that needs them.
template <class MeasureAtRoot>
Volume to_root(OTF2_CollectiveOp operation, Comm comm, int root, Buffer buffer, Count count, Type type,
               MeasureAtRoot measure_at_root) {
  const auto root_rank = static_cast<std::uint32_t>(root);
  if (comm.is_inter && root == MPI_PROC_NULL) return {operation, 0, 0, 0, OTF2_COLLECTIVE_ROOT_THIS_GROUP};
  if (root != (comm.is_inter ? MPI_ROOT : comm.rank)) {
    const Bytes block = bytes_of(count, type);
    return {operation, block, block, 0, root_rank};
  }
  const auto [block, total] = measure_at_root();
  if (comm.is_inter) return {operation, block, 0, total, OTF2_COLLECTIVE_ROOT_SELF};
  const Bytes kept = kept_in_place(buffer, block);
  return {operation, block, block - kept, total - kept, root_rank};
}

Volume reversed(Volume volume) {
  std::swap(volume.sent_bytes, volume.received_bytes);
  return volume;
}

Volume among_all(OTF2_CollectiveOp operation, Buffer send, Bytes block, Bytes sent, Bytes received) {
  const Bytes kept = kept_in_place(send, block);
  return {operation, block, sent - kept, received - kept};
}

// The two groups of an intercommunicator may send blocks of different sizes.
Volume evenly_among_all(OTF2_CollectiveOp operation, Comm comm, Buffer send, Count send_count, Type send_type,
                        Count recv_count, Type recv_type) {
  const Bytes received = bytes_of(recv_count, recv_type);
  const Bytes block = comm.is_inter ? bytes_of(send_count, send_type) : received;
  return among_all(operation, send, block, comm.peers * block, comm.peers * received);
}

// In place, the arguments for sending are ignored, and a rank sends each peer as much as it receives from it.
template <class ToPeer, class FromPeer>
Volume peer_by_peer(OTF2_CollectiveOp operation, Comm comm, Buffer send, ToPeer to, FromPeer from) {
  Volume volume = {operation};
  for (int peer = 0; peer < comm.peers; ++peer) {
    const Bytes received = from(peer);
    const Bytes sent = send == MPI_IN_PLACE ? received : to(peer);
    comm.write_bytes_to(peer, sent);
    volume.block_bytes += sent;
    volume.received_bytes += received;
  }
  const Bytes kept = send == MPI_IN_PLACE ? from(comm.rank) : 0;
  volume.sent_bytes = volume.block_bytes - kept;
  volume.received_bytes -= kept;
  return volume;
}

}  // namespace

Volume barrier(Comm, MPI_Comm) { return {OTF2_COLLECTIVE_OP_BARRIER}; }

Volume bcast(Comm comm, Buffer, Count count, Type type, int root, MPI_Comm) {
  return reversed(to_root(OTF2_COLLECTIVE_OP_BCAST, comm, root, nullptr, count, type,
                          [&] { return even_blocks(comm, count, type); }));
}

Volume reduce(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, int root, MPI_Comm) {
  return to_root(OTF2_COLLECTIVE_OP_REDUCE, comm, root, send, count, type,
                 [&] { return even_blocks(comm, count, type); });
}

Volume gather(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
              Type recv_type, int root, MPI_Comm) {
  return to_root(OTF2_COLLECTIVE_OP_GATHER, comm, root, send, send_count, send_type,
                 [&] { return even_blocks(comm, recv_count, recv_type); });
}

Volume gatherv(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Counts recv_counts, Offsets,
               Type recv_type, int root, MPI_Comm) {
  return to_root(OTF2_COLLECTIVE_OP_GATHERV, comm, root, send, send_count, send_type,
                 [&] { return uneven_blocks(comm, recv_counts, recv_type); });
}

Volume scatter(Comm comm, Buffer, Count send_count, Type send_type, Buffer recv, Count recv_count,
               Type recv_type, int root, MPI_Comm) {
  return reversed(to_root(OTF2_COLLECTIVE_OP_SCATTER, comm, root, recv, recv_count, recv_type,
                          [&] { return even_blocks(comm, send_count, send_type); }));
}

Volume scatterv(Comm comm, Buffer, Counts send_counts, Offsets, Type send_type, Buffer recv, Count recv_count,
                Type recv_type, int root, MPI_Comm) {
  return reversed(to_root(OTF2_COLLECTIVE_OP_SCATTERV, comm, root, recv, recv_count, recv_type,
                          [&] { return uneven_blocks(comm, send_counts, send_type); }));
}

Volume allreduce(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLREDUCE, comm, send, count, type, count, type);
}

Volume allgather(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
                 Type recv_type, MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLGATHER, comm, send, send_count, send_type, recv_count,
                          recv_type);
}

Volume allgatherv(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Counts recv_counts,
                  Offsets, Type recv_type, MPI_Comm) {
  const Bytes block =
      comm.is_inter ? bytes_of(send_count, send_type) : bytes_of(recv_counts[comm.rank], recv_type);
  return among_all(OTF2_COLLECTIVE_OP_ALLGATHERV, send, block, comm.peers * block,
                   total_of(comm.peers, recv_counts, recv_type));
}

Volume alltoall(Comm comm, Buffer send, Count send_count, Type send_type, Buffer, Count recv_count,
                Type recv_type, MPI_Comm) {
  return evenly_among_all(OTF2_COLLECTIVE_OP_ALLTOALL, comm, send, send_count, send_type, recv_count,
                          recv_type);
}

Volume alltoallv(Comm comm, Buffer send, Counts send_counts, Offsets, Type send_type, Buffer,
                 Counts recv_counts, Offsets, Type recv_type, MPI_Comm) {
  const auto to = [=](int peer) { return bytes_of(send_counts[peer], send_type); };
  const auto from = [=](int peer) { return bytes_of(recv_counts[peer], recv_type); };
  return peer_by_peer(OTF2_COLLECTIVE_OP_ALLTOALLV, comm, send, to, from);
}

Volume alltoallw(Comm comm, Buffer send, Counts send_counts, Offsets, const Type* send_types, Buffer,
                 Counts recv_counts, Offsets, const Type* recv_types, MPI_Comm) {
  const auto to = [=](int peer) { return bytes_of(send_counts[peer], send_types[peer]); };
  const auto from = [=](int peer) { return bytes_of(recv_counts[peer], recv_types[peer]); };
  return peer_by_peer(OTF2_COLLECTIVE_OP_ALLTOALLW, comm, send, to, from);
}

Volume reduce_scatter(Comm comm, Buffer send, Buffer, Counts counts, Type type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(counts[comm.rank], type);
  return among_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER, send, block, total_of(comm.size, counts, type),
                   comm.peers * block);
}

Volume reduce_scatter_block(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return among_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, send, block, comm.size * block,
                   comm.peers * block);
}

Volume scan(Comm comm, Buffer send, Buffer, Count count, Type type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return among_all(OTF2_COLLECTIVE_OP_SCAN, send, block, (comm.size - comm.rank) * block,
                   (comm.rank + 1) * block);
}

Volume exscan(Comm comm, Buffer, Buffer, Count count, Type type, MPI_Op, MPI_Comm) {
  const Bytes block = bytes_of(count, type);
  return {OTF2_COLLECTIVE_OP_EXSCAN, block, (comm.size - comm.rank - 1) * block, comm.rank * block};
}

}  // namespace tracewind::recorder::mpi::volume

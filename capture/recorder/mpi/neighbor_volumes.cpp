#include <vector>

#include "capture/recorder/mpi/volumes.hpp"

namespace tracewind::recorder::mpi::volume {
namespace {

// In the order of the blocks in the call's buffers.
struct Neighbors {
  std::vector<int> sources;
  std::vector<int> destinations;
};

Neighbors grid_neighbors(MPI_Comm handle) {
  int dimensions = 0;
  PMPI_Cartdim_get(handle, &dimensions);
  std::vector<int> ranks;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    int below = 0;
    int above = 0;
    PMPI_Cart_shift(handle, dimension, 1, &below, &above);
    ranks.insert(ranks.end(), {below, above});
  }
  return {ranks, ranks};
}

Neighbors graph_neighbors(MPI_Comm handle, int rank) {
  int count = 0;
  PMPI_Graph_neighbors_count(handle, rank, &count);
  std::vector<int> ranks(count);
  if (count > 0) PMPI_Graph_neighbors(handle, rank, count, ranks.data());
  return {ranks, ranks};
}

Neighbors distributed_graph_neighbors(MPI_Comm handle) {
  int in = 0;
  int out = 0;
  int is_weighted = 0;
  PMPI_Dist_graph_neighbors_count(handle, &in, &out, &is_weighted);
  // One more than needed, since MPI may refuse the null pointer of an empty array.
  Neighbors neighbors = {std::vector<int>(in + 1), std::vector<int>(out + 1)};
  Neighbors weights = neighbors;
  PMPI_Dist_graph_neighbors(handle, in, neighbors.sources.data(), weights.sources.data(), out,
                            neighbors.destinations.data(), weights.destinations.data());
  neighbors.sources.pop_back();
  neighbors.destinations.pop_back();
  return neighbors;
}

Neighbors neighbors_in(MPI_Comm handle, int rank) {
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(handle, &topology);
  if (topology == MPI_CART) return grid_neighbors(handle);
  return topology == MPI_GRAPH ? graph_neighbors(handle, rank) : distributed_graph_neighbors(handle);
}

template <class AlongOutEdge, class AlongInEdge>
Volume edge_by_edge(Comm comm, MPI_Comm handle, AlongOutEdge to, AlongInEdge from) {
  const auto [sources, destinations] = neighbors_in(handle, comm.rank);
  Volume volume = {OTF2_COLLECTIVE_OP_ALLTOALLV};
  for (int edge = 0; edge < static_cast<int>(destinations.size()); ++edge) {
    const std::uint64_t bytes = destinations[edge] != MPI_PROC_NULL ? to(edge) : 0;
    comm.write_bytes_to(destinations[edge], bytes);
    volume.sent_bytes += bytes;
  }
  for (int edge = 0; edge < static_cast<int>(sources.size()); ++edge) {
    if (sources[edge] != MPI_PROC_NULL) volume.received_bytes += from(edge);
  }
  volume.block_bytes = volume.sent_bytes;
  return volume;
}

}  // namespace

Volume neighbor_alltoall(Comm comm, Buffer, Count send_count, Type send_type, Buffer, Count recv_count,
                         Type recv_type, MPI_Comm handle) {
  const auto to = [=](int) { return bytes_of(send_count, send_type); };
  const auto from = [=](int) { return bytes_of(recv_count, recv_type); };
  return edge_by_edge(comm, handle, to, from);
}

Volume neighbor_allgatherv(Comm comm, Buffer, Count send_count, Type send_type, Buffer, Counts recv_counts,
                           Offsets, Type recv_type, MPI_Comm handle) {
  const auto to = [=](int) { return bytes_of(send_count, send_type); };
  const auto from = [=](int edge) { return bytes_of(recv_counts[edge], recv_type); };
  return edge_by_edge(comm, handle, to, from);
}

Volume neighbor_alltoallv(Comm comm, Buffer, Counts send_counts, Offsets, Type send_type, Buffer,
                          Counts recv_counts, Offsets, Type recv_type, MPI_Comm handle) {
  const auto to = [=](int edge) { return bytes_of(send_counts[edge], send_type); };
  const auto from = [=](int edge) { return bytes_of(recv_counts[edge], recv_type); };
  return edge_by_edge(comm, handle, to, from);
}

Volume neighbor_alltoallw(Comm comm, Buffer, Counts send_counts, Offsets, const Type* send_types, Buffer,
                          Counts recv_counts, Offsets, const Type* recv_types, MPI_Comm handle) {
  const auto to = [=](int edge) { return bytes_of(send_counts[edge], send_types[edge]); };
  const auto from = [=](int edge) { return bytes_of(recv_counts[edge], recv_types[edge]); };
  return edge_by_edge(comm, handle, to, from);
}

}  // namespace tracewind::recorder::mpi::volume

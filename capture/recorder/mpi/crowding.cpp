#include "capture/recorder/mpi/crowding.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <vector>

namespace tracewind::recorder::mpi {
namespace {

// The cores that each rank on this node may run on.
std::vector<cpu_set_t> node_affinities(const cpu_set_t& own) {
  MPI_Comm node = MPI_COMM_NULL;
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks = 0;
  PMPI_Comm_size(node, &ranks);
  std::vector<cpu_set_t> affinities(ranks);
  PMPI_Allgather(&own, sizeof own, MPI_BYTE, affinities.data(), sizeof own, MPI_BYTE, node);
  PMPI_Comm_free(&node);
  return affinities;
}

// A container may see every core of its host, yet be allowed the time of only a few.
int cores_within_quota(int cores) {
  std::FILE* limit = std::fopen("/sys/fs/cgroup/cpu.max", "re");
  if (limit == nullptr) return cores;
  long quota_us = 0;
  long period_us = 0;
  const bool is_limited = std::fscanf(limit, "%ld %ld", &quota_us, &period_us) == 2 && period_us > 0;
  std::fclose(limit);
  return is_limited ? static_cast<int>(std::clamp<long>(quota_us / period_us, 1, cores)) : cores;
}

// The worse of the whole node, and of the ranks that are confined to this rank's cores.
Crowding local_crowding() {
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) std::memset(&own, 0xff, sizeof own);
  const std::vector<cpu_set_t> affinities = node_affinities(own);

  cpu_set_t all = own;
  Crowding confined = {0, CPU_COUNT(&own)};
  for (const cpu_set_t& other : affinities) {
    cpu_set_t both;
    CPU_OR(&both, &own, &other);
    if (CPU_COUNT(&both) == confined.cores) ++confined.ranks;
    CPU_OR(&all, &all, &other);
  }
  const Crowding node = {static_cast<int>(affinities.size()), cores_within_quota(CPU_COUNT(&all))};
  return confined.excess() > node.excess() ? confined : node;
}

}  // namespace

Crowding worst_crowding() {
  const Crowding local = local_crowding();
  std::array<int, 2> worst = {local.excess(), local.cores};
  PMPI_Allreduce(MPI_IN_PLACE, worst.data(), 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
  const auto [excess, cores] = worst;
  return {cores + excess, cores};
}

}  // namespace tracewind::recorder::mpi

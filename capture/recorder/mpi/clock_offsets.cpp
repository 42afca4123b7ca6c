#include "capture/recorder/mpi/clock_offsets.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <unordered_map>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/part.hpp"

namespace tracewind::recorder::mpi {
namespace {

constexpr int kRoundTrips = 50;

// Processes share a clock if they run under one kernel, in one time namespace.
std::uint64_t clock_identity() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::array<char, 256> name{};
  if (boot.empty() && gethostname(name.data(), name.size() - 1) == 0) boot = name.data();
  const ssize_t length = readlink("/proc/self/ns/time", name.data(), name.size());
  return std::hash<std::string>()(boot.append(name.data(), std::max<ssize_t>(length, 0)));
}

}  // namespace

ClockOffsets::ClockOffsets() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  const std::uint64_t own = clock_identity();
  std::vector<std::uint64_t> clocks(Part::get().ranks());
  PMPI_Allgather(&own, 1, MPI_UINT64_T, clocks.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  std::unordered_map<std::uint64_t, int> leader_of;
  for (int rank = 0; rank < Part::get().ranks(); ++rank) {
    if (leader_of.try_emplace(clocks[rank], rank).second && rank != 0) leaders_.push_back(rank);
  }
  Part::get().note(Entry("clock_leader").number("rank", leader_of[own]));
  if (!leaders_.empty()) PMPI_Comm_dup(MPI_COMM_WORLD, &channel_);
}

void ClockOffsets::measure() const {
  if (leaders_.empty()) return;
  PMPI_Barrier(channel_);
  for (const int leader : leaders_) {
    if (rank_ == 0) serve(leader);
    if (rank_ == leader) ask();
  }
  PMPI_Barrier(channel_);
}

void ClockOffsets::serve(int leader) const {
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    std::int64_t now_ns = 0;
    PMPI_Recv(&now_ns, 1, MPI_INT64_T, leader, 0, channel_, MPI_STATUS_IGNORE);
    now_ns = read_ns(CLOCK_MONOTONIC);
    PMPI_Send(&now_ns, 1, MPI_INT64_T, leader, 0, channel_);
  }
}

// Rank 0 read its clock within each round trip, so the middle of the fastest is wrong by half of it at most.
void ClockOffsets::ask() const {
  std::int64_t error_ns = std::numeric_limits<std::int64_t>::max();
  std::int64_t time_ns = 0;
  std::int64_t offset_ns = 0;
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    std::int64_t theirs_ns = 0;
    const std::int64_t start_ns = read_ns(CLOCK_MONOTONIC);
    PMPI_Send(&theirs_ns, 1, MPI_INT64_T, 0, 0, channel_);
    PMPI_Recv(&theirs_ns, 1, MPI_INT64_T, 0, 0, channel_, MPI_STATUS_IGNORE);
    const std::int64_t half_ns = (read_ns(CLOCK_MONOTONIC) - start_ns) / 2;
    if (half_ns >= error_ns) continue;
    error_ns = half_ns;
    time_ns = start_ns + half_ns;
    offset_ns = theirs_ns - time_ns;
  }
  Part::get().note(Entry("clock_offset")
                       .number("time_ns", time_ns)
                       .number("offset_ns", offset_ns)
                       .number("error_ns", error_ns));
}

}  // namespace tracewind::recorder::mpi

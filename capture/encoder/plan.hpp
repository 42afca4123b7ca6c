// What the encoder is to do. `archive/encoding.py` writes it as words, in the order of the fields below,
// with each list's length before its items.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace tracewind::encoder {

// A communicator or an RMA window. The members of an intercommunicator are numbered through both groups.
struct Team {
  std::uint64_t id = 0;  // the same on all its members
  std::uint64_t members = 0;
  std::uint64_t own_number = 0;
  std::uint64_t first_peer_number = 0;
};

// An empty phase at the start of a program without MPI. Its time is 0 if there is none.
struct ProgramStart {
  std::uint64_t time_ns = 0;
  std::uint64_t cpu_ns = 0;
  std::uint32_t region = 0;
};

// Teams and groups are listed by their ids in the rank's spools, and only for a time window.
struct RankPlan {
  std::vector<std::string> spools;
  ProgramStart start;
  std::uint32_t first_thread_team = 0;  // the first communicator id that the spools do not use
  std::vector<Team> communicators;
  std::vector<Team> rma_windows;
  std::vector<std::vector<std::uint64_t>> groups;
};

struct Plan {
  std::uint64_t chunk_bytes = 0;
  bool has_cpu_clock = false;
  bool is_truncated = false;
  bool has_time_window = false;
  bool has_openmp = false;  // or else OpenMP's records are left out
  std::vector<RankPlan> ranks;
};

Plan read_plan(std::istream& words);

}  // namespace tracewind::encoder

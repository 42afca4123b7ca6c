// One communicator's call of a skeleton's collective: its members, and their sizes in this visit.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/skeleton/jitter.hpp"
#include "replay/engine/skeleton/program.hpp"
#include "replay/engine/skeleton/sorted_lists.hpp"

namespace tracewind::replay {

class Instance {
 public:
  Instance(const Program& program, const Statement& statement, int64_t visit, SortedLists::List members);
  Instance(const Instance&) = delete;  // `sizes_` points at it
  Instance& operator=(const Instance&) = delete;

  // Returns how many steps there are.
  int64_t write_step(int32_t comm_rank, int64_t step, std::vector<Exchange>& exchanges) const;

  const Statement& statement;
  const int64_t visit;
  const SortedLists::List members;
  int32_t unfinished;  // of its members

 private:
  int64_t block_bytes(int32_t rank) const;
  int64_t pair_bytes(int64_t from, int64_t to) const;

  const Program& program_;
  Jitter jitter_;
  // These three count the members from the root.
  std::vector<int64_t> bytes_before_;
  std::vector<int64_t> factors_;
  Sizes sizes_;
  bool is_empty_;
};

}  // namespace tracewind::replay

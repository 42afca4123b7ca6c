#include "replay/engine/skeleton/instance.hpp"

#include <algorithm>

#include "replay/engine/collectives/selection.hpp"

namespace tracewind::replay {

Instance::Instance(const Program& program, const Statement& statement, int64_t visit,
                   SortedLists::List members)
    : statement(statement),
      visit(visit),
      members(members),
      unfinished(members.size),
      program_(program),
      jitter_(program.jitter, program.seed),
      bytes_before_{0},
      sizes_{{members.size, [this](int64_t block) { return bytes_before_[block]; }},
             [this](int64_t from, int64_t to) { return pair_bytes(from, to); },
             statement.op == CollectiveOp::kAlltoallv} {
  bytes_before_.reserve(members.size + 1);
  for (int64_t place = 0; place < members.size; ++place) {
    const int32_t rank = members[(place + statement.root) % members.size];
    bytes_before_.push_back(bytes_before_.back() + block_bytes(rank));
    if (sizes_.is_uneven) factors_.push_back(program.value_of(statement.factors, rank));
  }
  const bool none_receives = sizes_.is_uneven && std::all_of(factors_.begin(), factors_.end(),
                                                             [](int64_t each) { return each == 0; });
  is_empty_ = statement.op != CollectiveOp::kBarrier && (bytes_before_.back() == 0 || none_receives);
}

int64_t Instance::write_step(int32_t comm_rank, int64_t step, std::vector<Exchange>& exchanges) const {
  Schedule schedule(comm_rank, members.size, statement.root, step, exchanges);
  const Choice* choice = statement.choice == kNone ? nullptr : &program_.choices[statement.choice];
  if (!is_empty_) write_schedule(schedule, statement.op, choice, sizes_);
  return schedule.steps();
}

int64_t Instance::block_bytes(int32_t rank) const {
  const int64_t amount = program_.value_of(statement.amounts, rank);
  switch (statement.op) {
    case CollectiveOp::kAlltoallv:
      return amount;
    case CollectiveOp::kGatherv:
    case CollectiveOp::kScatterv:
    case CollectiveOp::kAllgatherv:
      return jitter_.varied(amount, visit, rank);
    default:
      return jitter_.varied(amount, visit, members[0]);
  }
}

// An all-to-all has no root, so its members are counted as in the communicator.
int64_t Instance::pair_bytes(int64_t from, int64_t to) const {
  if (!sizes_.is_uneven) return bytes_before_[1];
  const auto ranks = static_cast<int64_t>(program_.rank_scales.size());
  const int64_t bytes = (bytes_before_[from + 1] - bytes_before_[from]) * factors_[to];
  return jitter_.varied(bytes, visit, (members[from] * ranks) + members[to]);
}

}  // namespace tracewind::replay

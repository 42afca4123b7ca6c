#include "replay/engine/collectives/part_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "replay/engine/collectives/selection.hpp"
#include "store/none.hpp"

namespace tracewind::replay {

PartSizes::PartSizes(const Plan& plan)
    : plan_(plan), bytes_before_part_{0}, pairs_by_receiver_(plan.pair_sizes) {
  std::stable_sort(pairs_by_receiver_.begin(), pairs_by_receiver_.end(),
                   [](const PairSize& a, const PairSize& b) { return a.to_part < b.to_part; });
  for (const Part& part : plan.parts) bytes_before_part_.push_back(bytes_before_part_.back() + part.bytes);
}

Sizes PartSizes::counted_from(const Collective& collective, int32_t origin) const {
  const int64_t first = collective.first_part;
  const Blocks by_comm_rank{collective.size, [this, first](int64_t block) {
                              return bytes_before_part_[first + block] - bytes_before_part_[first];
                            }};
  const auto part_of = [=](int64_t rank) { return first + ((rank + origin) % collective.size); };
  const bool is_uneven = collective.op == CollectiveOp::kAlltoallv;
  return {{collective.size, [=](int64_t block) { return by_comm_rank.bytes(origin, block); }},
          [=](int64_t from, int64_t to) {
            return is_uneven ? pair_bytes(collective, part_of(from), part_of(to))
                             : plan_.parts[part_of(0)].bytes;
          },
          is_uneven};
}

int64_t PartSizes::write_step(int64_t part, int64_t step, std::vector<Exchange>& exchanges) const {
  const Collective& collective = plan_.collectives[plan_.parts[part].collective];
  Schedule schedule(static_cast<int32_t>(part - collective.first_part), collective.size, collective.root,
                    step, exchanges);
  if (collective.op == CollectiveOp::kListed) {
    write_listed(part, schedule);
  } else if (!is_empty(collective)) {
    const Choice* choice = collective.choice == kNone ? nullptr : &plan_.choices[collective.choice];
    write_schedule(schedule, collective.op, choice, counted_from(collective, collective.root));
  }
  return schedule.steps();
}

void PartSizes::write_listed(int64_t part, Schedule& schedule) const {
  const int64_t first_part = plan_.collectives[plan_.parts[part].collective].first_part;
  const auto add = [&](const std::vector<PairSize>& pairs, auto own, auto peer, bool is_send) {
    auto pair = std::partition_point(pairs.begin(), pairs.end(),
                                     [&](const PairSize& each) { return each.*own < part; });
    for (; pair != pairs.end() && (*pair).*own == part; ++pair) {
      schedule.exchanges.push_back({static_cast<int32_t>((*pair).*peer - first_part), is_send, pair->bytes});
    }
  };
  add(pairs_by_receiver_, &PairSize::to_part, &PairSize::from_part, false);
  add(plan_.pair_sizes, &PairSize::from_part, &PairSize::to_part, true);
  schedule.end_step();
}

int64_t PartSizes::pair_bytes(const Collective& collective, int64_t from_part, int64_t to_part) const {
  const int64_t received_bytes = plan_.parts[to_part].received_bytes;
  if (received_bytes != kNone) {
    // Of all tables with these row and column totals, this is the one that assumes least.
    const double share = static_cast<double>(received_bytes) / static_cast<double>(total_bytes(collective));
    return std::llround(share * static_cast<double>(plan_.parts[from_part].bytes));
  }
  const auto pair_of = [](const PairSize& size) { return std::pair(size.from_part, size.to_part); };
  const std::pair wanted(from_part, to_part);
  const auto found = std::partition_point(plan_.pair_sizes.begin(), plan_.pair_sizes.end(),
                                          [&](const PairSize& size) { return pair_of(size) < wanted; });
  return found != plan_.pair_sizes.end() && pair_of(*found) == wanted ? found->bytes : 0;
}

}  // namespace tracewind::replay

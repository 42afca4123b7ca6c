#include "analysis/walks/earliest.hpp"

#include <algorithm>
#include <numeric>

#include "store/none.hpp"

namespace tracewind::analysis {
namespace {

// The ties, grouped by one of their two fields.
class Groups {
 public:
  Groups(const std::vector<Tie>& ties, size_t keys, int64_t Tie::* key, int64_t Tie::* value)
      : firsts_(keys + 1), values_(ties.size()) {
    for (const Tie& tie : ties) ++firsts_[tie.*key];
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    for (const Tie& tie : ties) values_[--firsts_[tie.*key]] = tie.*value;
  }

  template <class Visit>
  void for_each(int64_t key, Visit visit) const {
    for (int64_t index = firsts_[key]; index < firsts_[key + 1]; ++index) visit(values_[index]);
  }

 private:
  std::vector<int64_t> firsts_, values_;
};

// What a position or a sync still lacks, and when the last of the rest came.
struct Gate {
  int64_t time_ns = 0;
  int64_t missing = 0;

  bool opens_with(int64_t arrival_ns) {
    time_ns = std::max(time_ns, arrival_ns);
    return --missing == 0;
  }
};

size_t count_syncs(const std::vector<Tie>& ties) {
  int64_t last = kNone;
  for (const Tie& tie : ties) last = std::max(last, tie.sync);
  return last + 1;
}

}  // namespace

std::vector<Reached> earliest(const std::vector<Step>& steps, const std::vector<Tie>& inputs,
                              const std::vector<Tie>& waits) {
  const auto end = static_cast<int64_t>(steps.size());
  std::vector<Gate> syncs(std::max(count_syncs(inputs), count_syncs(waits)));
  std::vector<Gate> positions(end);
  for (const Tie& input : inputs) ++syncs[input.sync].missing;
  for (const Tie& wait : waits) positions[wait.position].missing += syncs[wait.sync].missing > 0 ? 1 : 0;
  std::vector<int64_t> ready;
  for (int64_t position = 0; position < end; ++position) {
    if (steps[position].follows) ++positions[position].missing;
    if (positions[position].missing == 0) ready.push_back(position);
  }

  const Groups fed(inputs, end, &Tie::position, &Tie::sync);
  const Groups waiting(waits, syncs.size(), &Tie::sync, &Tie::position);
  const auto arrive = [&](int64_t position, int64_t time_ns) {
    if (positions[position].opens_with(time_ns)) ready.push_back(position);
  };
  std::vector<Reached> reached(end, {kNone});
  while (!ready.empty()) {
    const int64_t position = ready.back();
    ready.pop_back();
    const int64_t time_ns = positions[position].time_ns + steps[position].work_ns;
    reached[position].time_ns = time_ns;
    fed.for_each(position, [&](int64_t sync) {
      if (syncs[sync].opens_with(time_ns))
        waiting.for_each(sync, [&](int64_t waiter) { arrive(waiter, syncs[sync].time_ns); });
    });
    if (position + 1 < end && steps[position + 1].follows) arrive(position + 1, time_ns);
  }
  return reached;
}

}  // namespace tracewind::analysis

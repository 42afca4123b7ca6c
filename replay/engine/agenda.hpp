// A priority queue of events, for millions at a time. A binary heap that large misses the cache at each
// level. This one sorts lazily, by quicksort's partitions, which stream through memory (after Paredes and
// Navarro's quickheap, 2010). It also knows the next few events, so that their data can be prefetched.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

// `Event` has a `time_s`, and an `order` that is unique and settles ties.
template <class Event>
class Agenda {
 public:
  static constexpr size_t kForesight = 8;

  bool empty() const { return soon_.empty() && later_.empty(); }

  double next_s() {
    while (soon_.size() <= kForesight && !later_.empty()) sort_more();
    return soon_.empty() ? kNever : soon_.back().time_s;
  }
  // These two follow `next_s`. The first is null past the last event.
  const Event* upcoming(size_t place) const {
    return place < soon_.size() ? &soon_[soon_.size() - 1 - place] : nullptr;
  }
  Event pop() {
    const Event event = soon_.back();
    soon_.pop_back();
    return event;
  }

  void push(const Event& event) {
    if (rungs_.empty() || is_later(rungs_.back().earliest, event)) {
      push_soon(event);
      return;
    }
    // Each earlier rung makes room, by moving its first event to its end.
    size_t hole = later_.size();
    later_.push_back(event);
    for (size_t rung = rungs_.size() - 1; rung > 0 && !is_later(rungs_[rung - 1].earliest, event); --rung) {
      later_[hole] = later_[rungs_[rung].first];
      hole = rungs_[rung].first++;
    }
    later_[hole] = event;
  }

  // Forgets all events. Those that are pushed next for after `horizon_s` cost nothing until one is asked for.
  void clear(double horizon_s) {
    soon_.clear();
    later_.clear();
    rungs_ = {{first_at(horizon_s), 0}, {first_at(-kNever), 0}};
  }

 private:
  static constexpr size_t kMostSorted = 32;

  // The events of `later_` from `first` up to the next rung's. None is before `earliest`, and all of the next
  // rung's are.
  struct Rung {
    Event earliest;
    size_t first;
  };

  static Event first_at(double time_s) {
    Event event{};
    event.time_s = time_s;
    return event;
  }

  // Without a branch, which would be mispredicted half of the time.
  static bool is_later(const Event& a, const Event& b) {
    return (int{a.time_s > b.time_s} | (int{a.time_s == b.time_s} & int{a.order > b.order})) != 0;
  }

  void push_soon(const Event& event) {
    const auto place = std::partition_point(soon_.begin(), soon_.end(),
                                            [&](const Event& each) { return is_later(each, event); });
    soon_.insert(place, event);
    if (soon_.size() <= 2 * kMostSorted) return;
    if (rungs_.empty()) rungs_.push_back({event, 0});
    rungs_.back().earliest = soon_[kMostSorted - 1];
    later_.insert(later_.end(), soon_.begin(), soon_.begin() + kMostSorted);
    soon_.erase(soon_.begin(), soon_.begin() + kMostSorted);
  }

  void sort_more() {
    while (later_.size() - rungs_.back().first > kMostSorted) split_last_rung();
    const auto first = later_.begin() + rungs_.back().first;
    std::sort(first, later_.end(), [](const Event& a, const Event& b) { return is_later(a, b); });
    soon_.insert(soon_.begin(), first, later_.end());
    later_.erase(first, later_.end());
    rungs_.pop_back();
  }

  // At the median of three, so that neither part is empty.
  void split_last_rung() {
    const size_t first = rungs_.back().first;
    const size_t quarter = (later_.size() - first) / 4;
    const auto earlier = [](const Event& a, const Event& b) { return is_later(b, a); };
    const auto [low, high] = std::minmax(later_[first + quarter], later_[first + (2 * quarter)], earlier);
    const Event pivot = std::clamp(later_[first + (3 * quarter)], low, high, earlier);
    size_t split = first;
    for (size_t index = first; index < later_.size(); ++index) {
      std::swap(later_[index], later_[split]);
      split += is_later(pivot, later_[split]) ? 0 : 1;
    }
    rungs_.push_back({std::exchange(rungs_.back().earliest, pivot), split});
  }

  std::vector<Event> soon_;  // sorted, the earliest last
  std::vector<Event> later_;
  std::vector<Rung> rungs_;
};

}  // namespace tracewind::replay

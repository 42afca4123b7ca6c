// Writes one rank's syncs, and remembers what each waiting position was released by.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>

#include "convert/reader/conversion.hpp"
#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

using SyncId = int32_t;  // within the rank

inline void keep_later(Point& kept, const Point& other) {
  if (other.time_ns >= kept.time_ns) kept = other;
}

class Syncs {
 public:
  explicit Syncs(Conversion& conversion) : conversion_(conversion), first_(conversion.syncs) {}

  SyncId add() {
    ++conversion_.syncs;
    last_inputs_.emplace_back();
    return static_cast<SyncId>(last_inputs_.size() - 1);
  }

  void input(SyncId sync, const Point& point) {
    order_after(sync, point);
    keep_later(last_inputs_[sync], point);
  }

  // An input that the program did not wait for, and so is never the cause of a wait.
  void order_after(SyncId sync, const Point& point) {
    conversion_.tables.sync_inputs.add({first_ + sync, point.position});
  }

  void wait(SyncId sync, const Point& point, WaitKind kind) {
    conversion_.tables.sync_waits.add({first_ + sync, point.position, kind});
    waits_.emplace_back(point.position, sync);
  }

  // For a position that waits by other means than a sync.
  void blame(const Point& point, const Point& cause) { causes_.emplace_back(point.position, cause); }

  // Once all inputs are in, `cause_of` may be asked.
  void close() {
    for (; !waits_.empty(); waits_.pop_front())
      causes_.emplace_back(waits_.front().first, last_inputs_[waits_.front().second]);
    std::sort(causes_.begin(), causes_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  }

  // Not known if the position waited for nothing.
  Point cause_of(int64_t position) const {
    const auto found = std::partition_point(causes_.begin(), causes_.end(),
                                            [&](const auto& each) { return each.first < position; });
    return found != causes_.end() && found->first == position ? found->second : Point{};
  }

 private:
  Conversion& conversion_;
  int64_t first_;
  std::deque<Point> last_inputs_;
  std::deque<std::pair<int64_t, SyncId>> waits_;
  std::deque<std::pair<int64_t, Point>> causes_;
};

}  // namespace tracewind::convert

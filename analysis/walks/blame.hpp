// The later waiting that each wait led to. However many waits an interval holds, it costs a logarithm.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

class Blame {
 public:
  // A location's waits that reach into an interval.
  struct Range {
    int64_t first, end;
    int64_t early_ns, late_ns;  // how far the first and the last reach beyond it
  };

  explicit Blame(const ByLocation<Wait>& waits)
      : waits_(waits),
        size_(static_cast<int64_t>(waits.size())),
        waited_before_ns_(size_ + 1),
        rates_(2 * size_) {
    for (int64_t wait = 0; wait < size_; ++wait)
      waited_before_ns_[wait + 1] = waited_before_ns_[wait] + waits[wait].end_ns - waits[wait].start_ns;
  }

  Range within(int32_t location, int64_t from_ns, int64_t to_ns) const {
    const int64_t first = waits_.first_after(location, &Wait::end_ns, from_ns);
    const int64_t end = waits_.first_after(location, &Wait::start_ns, to_ns - 1);
    if (first >= end || from_ns >= to_ns) return {};
    return {first, end, std::max<int64_t>(from_ns - waits_[first].start_ns, 0),
            std::max<int64_t>(waits_[end - 1].end_ns - to_ns, 0)};
  }

  int64_t waited_ns(const Range& range) const {
    return length_ns(range.first, range.end) - range.early_ns - range.late_ns;
  }

  // Each nanosecond of waiting in the range led to `rate` more.
  void add(const Range& range, double rate) {
    if (range.first == range.end) return;
    if (range.first + 1 == range.end) {
      add_to_part(range.first, range.early_ns + range.late_ns, rate);
      return;
    }
    add_to_part(range.first, range.early_ns, rate);
    add_to_part(range.end - 1, range.late_ns, rate);
    for (int64_t low = size_ + range.first + 1, high = size_ + range.end - 1; low < high;
         low /= 2, high /= 2) {
      if (low % 2 == 1) rates_[low++] += rate;
      if (high % 2 == 1) rates_[--high] += rate;
    }
  }

  double caused_ns(int64_t wait) const {
    double rate = 0;
    for (int64_t node = size_ + wait; node > 0; node /= 2) rate += rates_[node];
    return rate * static_cast<double>(length_ns(wait, wait + 1));
  }

 private:
  int64_t length_ns(int64_t first, int64_t end) const {
    return waited_before_ns_[end] - waited_before_ns_[first];
  }

  void add_to_part(int64_t wait, int64_t spared_ns, double rate) {
    const int64_t whole_ns = length_ns(wait, wait + 1);
    if (whole_ns > 0)
      rates_[size_ + wait] +=
          rate * static_cast<double>(whole_ns - spared_ns) / static_cast<double>(whole_ns);
  }

  const ByLocation<Wait>& waits_;
  int64_t size_;
  std::vector<int64_t> waited_before_ns_;
  std::vector<double> rates_;  // a segment tree: a wait's rate is the sum from its leaf up to the root
};

}  // namespace tracewind::analysis

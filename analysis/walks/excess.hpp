// How much longer one location spent in each call path than another did.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "analysis/walks/history.hpp"
#include "analysis/walks/timesheet.hpp"

namespace tracewind::analysis {

struct Delay {
  int32_t path, link_id;
  double delay_ns;
};

class Excess {
 public:
  Excess(const History& history, size_t paths);

  // Counts the location's time in the interval, but for its waits, with the `sign` 1 or -1.
  void count(int32_t location, int64_t from_ns, int64_t to_ns, int sign);

  // The paths with time left over, and starts afresh. As far as a path stalled for longer too, its delay is
  // shared among the links on which it did.
  std::vector<Delay> take_delays();

 private:
  struct Balance {
    int64_t busy_ns = 0;
    std::map<int32_t, int64_t> stalled_ns;  // by link
    bool is_used = false;
  };

  Balance& balance_of(int32_t path);

  std::vector<Timesheet> timesheets_;  // by location
  std::vector<Balance> by_path_;
  std::vector<int32_t> used_paths_;
};

}  // namespace tracewind::analysis

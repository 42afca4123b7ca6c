// What one location's time went to, in any interval.
//
// A task farm's master meets each worker only once in a round of them all, and walking that round anew for
// each would take time in the square of the ranks. So long intervals are taken from running totals.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

// A path's time without its waits; or the part of that in which it stalled on a link.
struct Account {
  int32_t path;
  bool is_stall = false;
  int32_t link_id = kNone;

  bool operator<(const Account& other) const {
    return std::tie(path, is_stall, link_id) < std::tie(other.path, other.is_stall, other.link_id);
  }
};

class Timesheet {
 public:
  Timesheet(const History& history, int32_t location) : history_(history), location_(location) {}

  // Calls `charge(account, time_ns)` with times that add up to each account's in the interval.
  template <class Charge>
  void for_each_charge(int64_t from_ns, int64_t to_ns, Charge charge) {
    const auto [first, last] = marks_within(from_ns, to_ns);
    if (first == last) {
      walk(from_ns, to_ns, charge);
      return;
    }
    walk(from_ns, first->time_ns, charge);
    for (size_t account = 0; account < last->totals_ns.size(); ++account) {
      const int64_t before_ns = account < first->totals_ns.size() ? first->totals_ns[account] : 0;
      if (last->totals_ns[account] > before_ns)
        charge(accounts_[account], last->totals_ns[account] - before_ns);
    }
    walk(last->time_ns, to_ns, charge);
  }

 private:
  struct Mark {
    int64_t time_ns;
    std::vector<int64_t> totals_ns;  // of the accounts that have been charged by then
  };

  template <class Charge>
  void walk(int64_t from_ns, int64_t to_ns, Charge charge) const {
    const auto charge_paths = [&](int64_t after_ns, int64_t until_ns, bool is_stall, int32_t link_id) {
      history_.for_each_stretch(location_, after_ns, until_ns, [&](int32_t path, int64_t from, int64_t to) {
        charge(Account{path, is_stall, link_id}, to - from);
      });
    };
    int64_t resumed_ns = from_ns;
    history_.waits.for_each_within(location_, from_ns, to_ns, [&](int64_t, int64_t start_ns, int64_t end_ns) {
      charge_paths(resumed_ns, start_ns, false, kNone);
      resumed_ns = end_ns;
    });
    charge_paths(resumed_ns, to_ns, false, kNone);
    history_.stalls.for_each_within(location_, from_ns, to_ns,
                                    [&](int64_t stall, int64_t start_ns, int64_t end_ns) {
                                      charge_paths(start_ns, end_ns, true, history_.stalls[stall].link_id);
                                    });
  }

  // The first and the last; or two that are equal, if the interval is better walked.
  std::pair<const Mark*, const Mark*> marks_within(int64_t from_ns, int64_t to_ns);
  void set_marks();

  const History& history_;
  int32_t location_;
  std::vector<Account> accounts_;
  std::vector<Mark> marks_;  // none until an interval is long
};

}  // namespace tracewind::analysis

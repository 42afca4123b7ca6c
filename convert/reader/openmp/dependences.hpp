// Which earlier siblings a task depends on, by OpenMP's rules. Only the lists count, never the times, so a
// sibling that had long ended is found all the same.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

struct Dependence {
  int64_t address;
  Access access;
};

class Dependences {
 public:
  // The nearest ones: those that they depend on in turn are implied. Leaves one entry for each address in
  // `list`.
  std::vector<TaskId> predecessors(std::vector<Dependence>& list) const {
    merge_repeats(list);
    std::vector<TaskId> found;
    const auto add = [&](const std::vector<TaskId>& tasks) {
      found.insert(found.end(), tasks.begin(), tasks.end());
    };
    if (names_all_memory(list)) {
      for (const auto& [address, use] : uses_) add(use.latest);
      if (uses_.empty()) add(untouched_.latest);
    } else {
      for (const auto& [address, access] : list) {
        const Use* use = find_in(uses_, address);
        if (use == nullptr) use = &untouched_;
        add(use->admits(access) ? use->earlier : use->latest);
      }
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  // Returns the locks that the task must hold, in one order for all. New ones take their numbers from
  // `locks`.
  std::vector<int64_t> add(TaskId task, const std::vector<Dependence>& list, int64_t& locks) {
    if (names_all_memory(list)) {
      uses_ = {};
      untouched_.latest = {task};
      return {};
    }
    std::vector<int64_t> held;
    for (const auto& [address, access] : list) {
      Use& use = uses_.try_emplace(address, untouched_).first->second;
      if (!use.admits(access)) {
        use.earlier.swap(use.latest);
        use.latest.clear();
        use.access = access;
        if (access == Access::kMutexInOutSet) use.lock = locks++;
      }
      use.latest.push_back(task);
      if (access == Access::kMutexInOutSet) held.push_back(use.lock);
    }
    return held;
  }

 private:
  // The last tasks to name an address, which may run in any order, and those that they all depend on.
  struct Use {
    bool admits(Access next) const { return next == access && access != Access::kOut; }

    Access access = Access::kOut;
    std::vector<TaskId> latest, earlier;
    int64_t lock = kNone;
  };

  static bool names_all_memory(const std::vector<Dependence>& list) {
    return std::any_of(list.begin(), list.end(),
                       [](const Dependence& each) { return each.access == Access::kAllMemory; });
  }

  // An address that is used in two ways is both read and written.
  static void merge_repeats(std::vector<Dependence>& list) {
    std::sort(list.begin(), list.end(), [](const Dependence& a, const Dependence& b) {
      return std::tie(a.address, b.access) < std::tie(b.address, a.access);
    });
    size_t kept = 0;
    for (const Dependence& each : list) {
      if (kept == 0 || list[kept - 1].address != each.address) {
        list[kept++] = each;
      } else if (Access& access = list[kept - 1].access;
                 access != each.access && access != Access::kAllMemory) {
        access = Access::kOut;
      }
    }
    list.resize(kept);
  }

  std::unordered_map<int64_t, Use> uses_;
  Use untouched_;  // any other address: the last task that named all memory
};

}  // namespace tracewind::convert

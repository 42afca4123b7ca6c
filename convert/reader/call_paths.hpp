// The tree of call paths, shared by all locations.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/reader/definitions.hpp"

namespace tracewind::convert {

struct CallPath {
  int32_t parent;
  const Region* region;
  const Region* caller;         // the function that made an MPI call, where the recorder gives it
  bool waits_for_file = false;  // a wait or test that completes only MPI-IO
  bool starts_task = false;     // it is the outermost span of one
  int64_t calls = 0;
  int64_t calls_with_records = 0;  // those that said what they communicated
};

class CallPaths {
 public:
  explicit CallPaths(const Definitions& definitions) : definitions_(definitions) {}

  int32_t child(int32_t parent, OTF2_RegionRef region, OTF2_RegionRef caller) {
    const uint64_t key = (uint64_t{region} << 32) + caller;
    if (const int32_t* known = find_in(children_[parent + 1], key)) return *known;
    add({parent, &find(region), caller == OTF2_UNDEFINED_REGION ? nullptr : &find(caller)});
    return children_[parent + 1][key] = count() - 1;
  }

  // The path of a task that was made at `origin`.
  int32_t task_at(int32_t origin, OTF2_RegionRef region) {
    const auto [entry, is_new] =
        tasks_.try_emplace((static_cast<uint64_t>(origin + 1) << 32) + region, kNone);
    if (is_new) {
      entry->second = child(folded(origin, region), region, OTF2_UNDEFINED_REGION);
      paths_[entry->second].starts_task = true;
    }
    return entry->second;
  }

  int32_t as_file_wait(int32_t path) {
    const auto [entry, is_new] = file_waits_.try_emplace(path, count());
    if (is_new) add({paths_[path].parent, paths_[path].region, paths_[path].caller, true});
    return entry->second;
  }

  const Region& find(OTF2_RegionRef id) const {
    const Region* region = find_in(definitions_.regions, id);
    if (region == nullptr)
      throw DamagedArchive("names region " + std::to_string(id) + ", which is not defined");
    return *region;
  }

  CallPath& operator[](int32_t path) { return paths_[path]; }
  const std::vector<CallPath>& all() const { return paths_; }

 private:
  int32_t count() const { return static_cast<int32_t>(paths_.size()); }

  void add(const CallPath& path) {
    kCallPathLimit.check(paths_.size() + 1);
    paths_.push_back(path);
    children_.emplace_back();
  }

  // Tasks that make tasks would give nearly each one a path of its own. So a task takes the path of an
  // ancestor with its region, or else lies beside its parent once they nest deeply, unless that would change
  // its phase.
  int32_t folded(int32_t origin, OTF2_RegionRef region) const {
    constexpr int kMostNestedTasks = 4;  // a thread, and three in it
    const auto names = naming_regions(origin);
    int32_t nearest = kNone;
    int nested = 0;
    for (int32_t path = origin; path != kNone; path = paths_[path].parent) {
      if (!paths_[path].starts_task || naming_regions(path) != names) continue;
      if (paths_[path].region->id == region) return paths_[path].parent;
      if (nested++ == 0) nearest = path;
    }
    return nested < kMostNestedTasks ? origin : paths_[nearest].parent;
  }

  // The innermost user region and function.
  std::pair<const Region*, const Region*> naming_regions(int32_t path) const {
    const Region* user = nullptr;
    const Region* function = nullptr;
    for (; path != kNone; path = paths_[path].parent) {
      const Region* region = paths_[path].region;
      if (user == nullptr && region->kind == std::string_view("user")) user = region;
      if (function == nullptr && region->kind == std::string_view("function")) function = region;
    }
    return {user, function};
  }

  const Definitions& definitions_;
  std::vector<CallPath> paths_;
  std::vector<std::unordered_map<uint64_t, int32_t>> children_{1};  // the roots, then those of each path
  std::unordered_map<int32_t, int32_t> file_waits_;
  std::unordered_map<uint64_t, int32_t> tasks_;  // by origin and region
};

}  // namespace tracewind::convert

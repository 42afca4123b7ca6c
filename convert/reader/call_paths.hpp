// The tree of call paths, shared by all locations.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "convert/reader/definitions.hpp"

namespace tracewind::convert {

struct CallPath {
  int32_t parent;
  const Region* region;
  const Region* caller;         // the function that made an MPI call, where the recorder gives it
  bool waits_for_file = false;  // a wait or test that completes only MPI-IO
  int64_t calls = 0;
  int64_t calls_with_records = 0;  // those that said what they communicated
};

class CallPaths {
 public:
  explicit CallPaths(const Definitions& definitions) : definitions_(definitions) {}

  int32_t child(int32_t parent, OTF2_RegionRef region, OTF2_RegionRef caller) {
    const uint64_t key = (uint64_t{region} << 32) + caller;
    if (const int32_t* known = find_in(children_[parent + 1], key)) return *known;
    add({parent, find(region), caller == OTF2_UNDEFINED_REGION ? nullptr : find(caller)});
    return children_[parent + 1][key] = count() - 1;
  }

  int32_t as_file_wait(int32_t path) {
    const auto [entry, is_new] = file_waits_.try_emplace(path, count());
    if (is_new) add({paths_[path].parent, paths_[path].region, paths_[path].caller, true});
    return entry->second;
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

  const Region* find(OTF2_RegionRef id) const {
    const Region* region = find_in(definitions_.regions, id);
    if (region == nullptr)
      throw DamagedArchive("names region " + std::to_string(id) + ", which is not defined");
    return region;
  }

  const Definitions& definitions_;
  std::vector<CallPath> paths_;
  std::vector<std::unordered_map<uint64_t, int32_t>> children_{1};  // the roots, then those of each path
  std::unordered_map<int32_t, int32_t> file_waits_;
};

}  // namespace tracewind::convert

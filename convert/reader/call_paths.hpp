// The tree of call paths, shared by all locations.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "convert/reader/definitions.hpp"

namespace tracewind::convert {

struct CallPath {
  int32_t parent;
  const Region* region;
  const Region* caller;  // the function that made an MPI call, where the recorder gives it
  int64_t calls = 0;
  int64_t calls_with_records = 0;  // those that said what they communicated
};

class CallPaths {
 public:
  explicit CallPaths(const Definitions& definitions) : definitions_(definitions) {}

  int32_t child(int32_t parent, OTF2_RegionRef region, OTF2_RegionRef caller) {
    const auto [entry, is_new] =
        ids_.try_emplace({parent, region, caller}, static_cast<int32_t>(paths_.size()));
    if (is_new)
      paths_.push_back({parent, find(region), caller == OTF2_UNDEFINED_REGION ? nullptr : find(caller)});
    return entry->second;
  }

  CallPath& operator[](int32_t path) { return paths_[path]; }
  const std::vector<CallPath>& all() const { return paths_; }

 private:
  const Region* find(OTF2_RegionRef region) const {
    const auto found = definitions_.regions.find(region);
    if (found == definitions_.regions.end()) {
      throw DamagedArchive("names region " + std::to_string(region) + ", which is not defined");
    }
    return &found->second;
  }

  const Definitions& definitions_;
  std::map<std::tuple<int32_t, OTF2_RegionRef, OTF2_RegionRef>, int32_t> ids_;
  std::vector<CallPath> paths_;
};

}  // namespace tracewind::convert

// An archive's global definitions, with references resolved and every rank a world rank.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "convert/reader/archive.hpp"
#include "convert/reader/communicator.hpp"
#include "convert/reader/regions.hpp"
#include "store/none.hpp"

namespace tracewind::convert {

struct Location {
  OTF2_LocationRef id = 0;
  std::string name;
  std::string kind;  // thread, stream or metric
  std::string node;
  int32_t rank = kNone;
  int32_t thread = kNone;  // 0 for a rank's main thread
  uint64_t declared_events = 0;
};

struct Counter {
  int32_t id = 0;
  std::string name;
  std::string unit;
  bool is_cumulative = false;
  double scale = 1;
};

// Under Score-P's unwinding, a region is entered together with its callers.
struct CallingContext {
  OTF2_RegionRef region;
  OTF2_RegionRef caller;
};

// The ids under which this archive holds what our recorder adds to Score-P's conventions (docs/capture.md).
struct Additions {
  OTF2_AttributeRef cpu_ns, asleep_ns, caller, bytes, peer, send_mode, offset, polls, folded_ns,
      brief_work_ns, file_wait, communicator, tag, series, task_flags;
  OTF2_ParameterRef bytes_to_peer;
};

struct Definitions {
  const CallingContext& calling_context(OTF2_CallingContextRef id) const;

  uint64_t ticks_per_second = 0;
  int32_t ranks = 0;
  std::vector<Location> locations;  // by rank, the main thread first
  std::unordered_map<OTF2_RegionRef, Region> regions;
  std::unordered_map<OTF2_CallingContextRef, CallingContext> calling_contexts;
  // These three hold only MPI's. Score-P also writes copies to and from a device as one-sided operations.
  std::unordered_map<OTF2_GroupRef, Group> groups;
  std::unordered_map<OTF2_CommRef, Communicator> communicators;
  std::unordered_map<OTF2_RmaWinRef, OTF2_CommRef> windows;
  std::map<OTF2_MetricMemberRef, Counter> counters;
  std::unordered_map<OTF2_MetricRef, std::vector<const Counter*>> metrics;
  std::unordered_map<OTF2_ParameterRef, std::string> charm_parameters;
  std::unordered_map<OTF2_CommRef, int32_t> team_sizes;  // of OpenMP's teams of threads
  std::unordered_map<OTF2_ParameterRef, Access> dependences;
  Additions additions{};
};

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, typename Map::key_type id) {
  const auto found = map.find(id);
  return found == map.end() ? nullptr : &found->second;
}

Definitions read_definitions(Archive& archive);

}  // namespace tracewind::convert

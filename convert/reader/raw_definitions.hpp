// The global definitions as libotf2 delivers them: in any order, and referring to one another by id.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/reader/archive.hpp"

namespace tracewind::convert {

struct RawDefinitions {
  struct Region {
    OTF2_StringRef name, file;
    OTF2_Paradigm paradigm;
    uint32_t line;
    OTF2_RegionRole role;
  };
  struct Location {
    OTF2_StringRef name;
    OTF2_LocationType type;
    OTF2_LocationGroupRef group;
    uint64_t events;
  };
  struct LocationGroup {
    OTF2_LocationGroupType type;
    OTF2_SystemTreeNodeRef node;
    OTF2_LocationGroupRef creator;
  };
  struct Group {
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    std::vector<uint64_t> members;
  };

  struct CallingContext {
    OTF2_RegionRef region;
    OTF2_CallingContextRef parent;
  };
  struct MetricMember {
    OTF2_StringRef name, unit;
    bool is_cumulative;
    double scale;
  };

  explicit RawDefinitions(Archive& archive);

  // Empty for a string that is not defined.
  std::string text(OTF2_StringRef string) const;

  uint64_t ticks_per_second = 0;
  std::unordered_map<OTF2_StringRef, std::string> strings;
  std::unordered_map<OTF2_RegionRef, Region> regions;
  std::map<OTF2_LocationRef, Location> locations;
  std::map<OTF2_LocationGroupRef, LocationGroup> location_groups;
  std::unordered_map<OTF2_SystemTreeNodeRef, OTF2_StringRef> node_names;
  std::unordered_map<OTF2_GroupRef, Group> groups;
  std::vector<OTF2_LocationRef> mpi_locations;  // by world rank
  std::unordered_map<OTF2_CommRef, std::pair<OTF2_GroupRef, OTF2_GroupRef>> communicators;
  std::unordered_map<OTF2_RmaWinRef, OTF2_CommRef> windows;
  std::unordered_map<OTF2_CallingContextRef, CallingContext> calling_contexts;
  std::map<OTF2_MetricMemberRef, MetricMember> metric_members;
  std::unordered_map<OTF2_MetricRef, std::vector<OTF2_MetricMemberRef>> metric_classes;
  std::unordered_map<OTF2_MetricRef, OTF2_MetricRef> metric_instances;
  std::unordered_map<OTF2_AttributeRef, OTF2_StringRef> attributes;
  std::unordered_map<OTF2_ParameterRef, OTF2_StringRef> parameters;
};

}  // namespace tracewind::convert

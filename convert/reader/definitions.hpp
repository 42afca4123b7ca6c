// An archive's global definitions, with references resolved and every rank a world rank.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "convert/reader/archive.hpp"
#include "store/none.hpp"

namespace tracewind::convert {

struct Region {
  std::string name;
  std::string kind;  // user, function, mpi or runtime
  std::string file;
  uint32_t line = 0;
  bool is_mpi = false;
  bool is_init = false;
  bool is_finalize = false;
};

struct Location {
  OTF2_LocationRef id = 0;
  std::string name;
  std::string kind;  // thread, stream or metric
  std::string node;
  int32_t rank = kNone;
  int32_t thread = kNone;  // 0 for a rank's main thread
  uint64_t declared_events = 0;
};

class Communicator {
 public:
  // No members stands for MPI_COMM_SELF, which all ranks share.
  Communicator(std::vector<int32_t> members, bool names_world_ranks);

  int32_t size() const { return members_.empty() ? 1 : static_cast<int32_t>(members_.size()); }
  bool is_self() const { return members_.empty(); }
  int32_t world_rank(uint32_t peer, int32_t own_world_rank) const;
  int32_t comm_rank(int32_t world_rank) const;

 private:
  std::vector<int32_t> members_;
  std::unordered_map<int32_t, int32_t> comm_rank_of_;
  bool names_world_ranks_;
};

// The ids under which this archive holds what our recorder adds to Score-P's conventions (docs/capture.md).
struct Additions {
  OTF2_AttributeRef cpu_ns = OTF2_UNDEFINED_ATTRIBUTE;
  OTF2_AttributeRef asleep_ns = OTF2_UNDEFINED_ATTRIBUTE;
  OTF2_AttributeRef caller = OTF2_UNDEFINED_ATTRIBUTE;
  OTF2_AttributeRef bytes = OTF2_UNDEFINED_ATTRIBUTE;
  OTF2_AttributeRef peer = OTF2_UNDEFINED_ATTRIBUTE;
  OTF2_ParameterRef bytes_to_peer = OTF2_UNDEFINED_PARAMETER;
};

// Stands in as the call of an MPI record that has none around it.
constexpr OTF2_RegionRef kUnnamedCall = OTF2_UNDEFINED_REGION - 1;

struct Definitions {
  uint64_t ticks_per_second = 0;
  int32_t ranks = 0;
  std::vector<Location> locations;  // by rank, the main thread first
  std::unordered_map<OTF2_RegionRef, Region> regions;
  std::unordered_map<OTF2_CommRef, Communicator> communicators;  // MPI's only
  Additions additions;
};

Definitions read_definitions(Archive& archive);

}  // namespace tracewind::convert

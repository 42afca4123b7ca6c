#include "convert/reader/definitions.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "convert/reader/raw_definitions.hpp"

namespace tracewind::convert {
namespace {

using RankOfGroup = std::unordered_map<OTF2_LocationGroupRef, int32_t>;

template <class Map>
const typename Map::mapped_type& defined(const Map& map, typename Map::key_type id, const char* what) {
  const auto found = map.find(id);
  if (found == map.end()) {
    throw DamagedArchive(std::string("its definitions lack ") + what + " " + std::to_string(id));
  }
  return found->second;
}

const char* region_kind(OTF2_Paradigm paradigm) {
  switch (paradigm) {
    case OTF2_PARADIGM_USER:
      return "user";
    case OTF2_PARADIGM_COMPILER:
    case OTF2_PARADIGM_SAMPLING:
    case OTF2_PARADIGM_UNKNOWN:
    case OTF2_PARADIGM_NONE:
      return "function";
    default:
      return "runtime";
  }
}

Region resolve(const RawDefinitions& raw, const RawDefinitions::Region& region) {
  const std::string name = raw.text(region.name);
  const bool is_mpi = region.paradigm == OTF2_PARADIGM_MPI;
  return {name,
          is_mpi ? "mpi" : region_kind(region.paradigm),
          raw.text(region.file),
          region.line,
          is_mpi,
          is_mpi && (name == "MPI_Init" || name == "MPI_Init_thread"),
          is_mpi && name == "MPI_Finalize"};
}

// Without MPI, processes are ranked in the order of their ids.
RankOfGroup rank_processes(const RawDefinitions& raw) {
  RankOfGroup ranks;
  const auto add = [&](OTF2_LocationGroupRef group) {
    if (!ranks.emplace(group, static_cast<int32_t>(ranks.size())).second) {
      throw DamagedArchive("two of its MPI ranks share a process");
    }
  };
  for (const OTF2_LocationRef id : raw.mpi_locations) add(defined(raw.locations, id, "location").group);
  if (ranks.empty()) {
    for (const auto& [id, group] : raw.location_groups) {
      if (group.type == OTF2_LOCATION_GROUP_TYPE_PROCESS) add(id);
    }
  }
  return ranks;
}

const char* location_kind(OTF2_LocationType type) {
  if (type == OTF2_LOCATION_TYPE_METRIC) return "metric";
  return type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? "stream" : "thread";
}

std::vector<Location> resolve_locations(const RawDefinitions& raw, const RankOfGroup& ranks) {
  std::vector<Location> locations;
  for (const auto& [id, location] : raw.locations) {
    const auto& group = defined(raw.location_groups, location.group, "location group");
    auto rank = ranks.find(location.group);
    if (rank == ranks.end()) rank = ranks.find(group.creator);
    const auto node = raw.node_names.find(group.node);
    locations.push_back({id, raw.text(location.name), location_kind(location.type),
                         node == raw.node_names.end() ? "" : raw.text(node->second),
                         rank == ranks.end() ? kNone : rank->second, kNone, location.events});
  }
  const auto order = [&](const Location& location) {
    const bool is_main = location.rank != kNone && !raw.mpi_locations.empty() &&
                         raw.mpi_locations[location.rank] == location.id;
    return std::tuple(location.rank == kNone, location.rank, !is_main, location.id);
  };
  std::sort(locations.begin(), locations.end(),
            [&](const Location& a, const Location& b) { return order(a) < order(b); });
  std::vector<int32_t> threads(ranks.size());
  for (Location& location : locations) {
    if (location.rank != kNone && location.kind == "thread") location.thread = threads[location.rank]++;
  }
  return locations;
}

void resolve_communicators(const RawDefinitions& raw, Definitions& definitions) {
  for (const auto& [id, group_id] : raw.communicators) {
    const auto& group = defined(raw.groups, group_id, "group");
    if (group.paradigm != OTF2_PARADIGM_MPI) continue;
    std::vector<int32_t> members;
    for (const uint64_t member : group.members) {
      if (member >= static_cast<uint64_t>(definitions.ranks)) {
        throw DamagedArchive("its communicator " + std::to_string(id) + " holds a rank that does not exist");
      }
      members.push_back(static_cast<int32_t>(member));
    }
    const bool names_world_ranks = (group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
    definitions.communicators.emplace(id, Communicator(std::move(members), names_world_ranks));
  }
}

Additions find_additions(const RawDefinitions& raw) {
  const auto find = [&](const auto& names, const char* wanted) {
    for (const auto& [id, name] : names) {
      if (raw.text(name) == wanted) return id;
    }
    return OTF2_UNDEFINED_UINT32;
  };
  return {find(raw.attributes, "tracewind::cpu_ns"), find(raw.attributes, "tracewind::asleep_ns"),
          find(raw.attributes, "tracewind::caller"), find(raw.attributes, "tracewind::bytes"),
          find(raw.attributes, "tracewind::peer"),   find(raw.parameters, "tracewind::bytes_to_peer")};
}

}  // namespace

Communicator::Communicator(std::vector<int32_t> members, bool names_world_ranks)
    : members_(std::move(members)), names_world_ranks_(names_world_ranks) {
  int32_t comm_rank = 0;
  for (const int32_t member : members_) comm_rank_of_[member] = comm_rank++;
}

int32_t Communicator::world_rank(uint32_t peer, int32_t own_world_rank) const {
  if (is_self()) return own_world_rank;
  const auto named = static_cast<int32_t>(peer);
  if (names_world_ranks_) return comm_rank(named) == kNone ? kNone : named;
  return peer < members_.size() ? members_[peer] : kNone;
}

int32_t Communicator::comm_rank(int32_t world_rank) const {
  if (is_self()) return 0;
  const auto found = comm_rank_of_.find(world_rank);
  return found == comm_rank_of_.end() ? kNone : found->second;
}

Definitions read_definitions(Archive& archive) {
  const RawDefinitions raw(archive);
  if (raw.ticks_per_second == 0) throw DamagedArchive("its definitions give no clock resolution");
  const RankOfGroup ranks = rank_processes(raw);
  Definitions definitions;
  definitions.ticks_per_second = raw.ticks_per_second;
  definitions.ranks = static_cast<int32_t>(ranks.size());
  definitions.locations = resolve_locations(raw, ranks);
  for (const auto& [id, region] : raw.regions) definitions.regions[id] = resolve(raw, region);
  definitions.regions[kUnnamedCall] = {"unnamed MPI call", "mpi", "", 0, true};
  resolve_communicators(raw, definitions);
  definitions.additions = find_additions(raw);
  return definitions;
}

}  // namespace tracewind::convert

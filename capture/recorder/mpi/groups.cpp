#include "capture/recorder/mpi/groups.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "capture/recorder/part.hpp"

namespace tracewind::recorder::mpi {
namespace {

std::vector<int> world_ranks(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
  if (size == 0) return {};
  std::vector<int> local(size);
  std::iota(local.begin(), local.end(), 0);
  std::vector<int> members(size);
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, size, local.data(), world, members.data());
  PMPI_Group_free(&world);
  return members;
}

}  // namespace

std::optional<std::string> describe_members(MPI_Group group) {
  const std::vector<int> members = world_ranks(group);
  if (std::count(members.begin(), members.end(), MPI_UNDEFINED) > 0) return std::nullopt;
  std::string runs;
  for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
    const int step = first + 1 < members.size() ? members[first + 1] - members[first] : 1;
    end = first + 1;
    while (end < members.size() && members[end] - members[end - 1] == step) ++end;
    runs += (first == 0 ? "[" : ",[") + std::to_string(members[first]) + ',' + std::to_string(step) + ',' +
            std::to_string(end - first) + ']';
  }
  return '[' + runs + ']';
}

OTF2_GroupRef define_group(MPI_Group group) {
  static std::mutex mutex;
  static auto& ids = *new std::map<std::string, OTF2_GroupRef>;
  const std::string members = describe_members(group).value_or("[]");
  const std::lock_guard lock(mutex);
  const auto [known, is_new] = ids.try_emplace(members, ids.size());
  if (is_new) Part::get().note(Entry("group").json("members", members));
  return known->second;
}

}  // namespace tracewind::recorder::mpi

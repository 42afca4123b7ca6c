#include "capture/recorder/mpi/communicators.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "capture/recorder/part.hpp"

namespace tracewind::recorder::mpi {
namespace {

Communicator describe(MPI_Comm handle, OTF2_CommRef id) {
  Communicator communicator = {id, 0, 0};
  PMPI_Comm_rank(handle, &communicator.rank);
  PMPI_Comm_size(handle, &communicator.size);
  return communicator;
}

std::vector<int> world_ranks(MPI_Comm handle, int size) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(handle, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> local(size);
  std::iota(local.begin(), local.end(), 0);
  std::vector<int> members(size);
  PMPI_Group_translate_ranks(group, size, local.data(), world, members.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return members;
}

// As a JSON list of [first, step, count], which keeps the usual communicators short on any number of ranks.
std::string strided(const std::vector<int>& members) {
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

}  // namespace

// The world is communicator 0 and MPI_COMM_SELF is 1, in every part and in the archive.
void Communicators::add_predefined() {
  world_ = describe(MPI_COMM_WORLD, defined_++);
  others_.emplace(MPI_COMM_SELF, describe(MPI_COMM_SELF, defined_++));
}

std::optional<Communicator> Communicators::add(MPI_Comm handle, MPI_Comm model, const Origin& origin) {
  if (handle == MPI_COMM_NULL || !world_) return std::nullopt;
  remove(handle);  // its last owner may have been freed out of the recorder's sight, in a callback

  int is_inter = 0;
  PMPI_Comm_test_inter(model, &is_inter);
  if (is_inter != 0) return std::nullopt;
  Communicator communicator = describe(model, OTF2_UNDEFINED_COMM);
  const std::vector<int> members = world_ranks(model, communicator.size);
  if (std::count(members.begin(), members.end(), MPI_UNDEFINED) > 0) return std::nullopt;

  const std::lock_guard lock(mutex_);
  communicator.id = defined_++;
  others_.emplace(handle, communicator);
  Part::get().note(Entry("communicator")
                       .json("parent", origin.parent ? std::to_string(origin.parent->id) : "null")
                       .number("tag", origin.tag)
                       .json("members", strided(members)));
  return communicator;
}

std::optional<Communicator> Communicators::remove(MPI_Comm handle) {
  const std::lock_guard lock(mutex_);
  const auto removed = others_.extract(handle);
  return removed ? std::optional(removed.mapped()) : std::nullopt;
}

std::optional<Communicator> Communicators::find(MPI_Comm handle) {
  if (handle == MPI_COMM_WORLD) return world_;
  const std::lock_guard lock(mutex_);
  const auto found = others_.find(handle);
  if (found != others_.end()) return found->second;
  Part::get().warn("unknown_communicator");
  return std::nullopt;
}

}  // namespace tracewind::recorder::mpi

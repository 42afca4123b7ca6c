#include "capture/recorder/mpi/communicators.hpp"

#include <mutex>
#include <string>

#include "capture/recorder/mpi/groups.hpp"
#include "capture/recorder/mpi/handle_table.hpp"

namespace tracewind::recorder::mpi {
namespace {

using Communicators = HandleTable<MPI_Comm, Communicator>;

// The world is communicator 0 and MPI_COMM_SELF is 1, in every part and in the archive.
std::optional<Communicator> world_communicator;
OTF2_CommRef next_communicator_id = 2;

Communicator describe(MPI_Comm handle, OTF2_CommRef id) {
  Communicator communicator = {id};
  int is_inter = 0;
  PMPI_Comm_test_inter(handle, &is_inter);
  communicator.is_inter = is_inter != 0;
  PMPI_Comm_rank(handle, &communicator.rank);
  PMPI_Comm_size(handle, &communicator.size);
  (communicator.is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(handle, &communicator.peers);
  return communicator;
}

std::optional<std::string> members_of(MPI_Comm handle, decltype(PMPI_Comm_group)* get_group) {
  MPI_Group group = MPI_GROUP_NULL;
  get_group(handle, &group);
  auto members = describe_members(group);
  PMPI_Group_free(&group);
  return members;
}

}  // namespace

void add_predefined_communicators() {
  world_communicator = describe(MPI_COMM_WORLD, 0);
  Communicators::get().set(MPI_COMM_SELF, describe(MPI_COMM_SELF, 1));
}

std::optional<Communicator> add_communicator(MPI_Comm handle, MPI_Comm model, const Origin& origin) {
  if (handle == MPI_COMM_NULL || !world_communicator) return std::nullopt;
  take_communicator(handle);  // its last owner may have been freed out of the recorder's sight, in a callback

  Communicator communicator = describe(model, OTF2_UNDEFINED_COMM);
  const auto members = members_of(model, PMPI_Comm_group);
  const auto remote = communicator.is_inter ? members_of(model, PMPI_Comm_remote_group) : "[]";
  if (!members || !remote) return std::nullopt;

  static std::mutex mutex;  // the journal's order gives the ids
  const std::lock_guard lock(mutex);
  communicator.id = next_communicator_id++;
  Communicators::get().set(handle, communicator);
  Part::get().note(Entry("communicator")
                       .json("parent", origin.parent ? std::to_string(origin.parent->id) : "null")
                       .number("tag", origin.tag)
                       .json("members", *members)
                       .json("remote", *remote));
  return communicator;
}

std::optional<Communicator> take_communicator(MPI_Comm handle) { return Communicators::get().take(handle); }

std::optional<Communicator> find_communicator(Thread& thread, MPI_Comm handle) {
  auto found = handle == MPI_COMM_WORLD ? world_communicator : Communicators::get().find(handle);
  if (!found) thread.lose_traffic();
  return found;
}

}  // namespace tracewind::recorder::mpi

#include "capture/recorder/mpi/handles.hpp"

#include "capture/recorder/mpi/collectives.hpp"

namespace tracewind::recorder::mpi {

void write_handle_collective(Thread& thread, OTF2_CollectiveOp operation, OTF2_CommRef over,
                             std::initializer_list<std::optional<Communicator>> handles) {
  thread.write<Record::CollectiveBegin>();
  for (const auto& handle : handles) {
    if (!handle) continue;
    if (operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE) {
      thread.write<Record::CommCreate>(handle->id);
    } else {
      thread.write<Record::CommDestroy>(handle->id);
    }
  }
  write_collective_end(thread, over, {operation});
}

void record_creation(Thread& thread, MPI_Comm parent, MPI_Comm created) {
  const auto from = find_communicator(thread, parent);
  const auto made = add_communicator(created, created, {from});
  if (from) write_handle_collective(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE, from->id, {made});
}

void record_creation_by_members(Thread& thread, const Origin& origin, MPI_Comm created) {
  if (const auto made = add_communicator(created, created, origin)) {
    write_handle_collective(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE, made->id, {made});
  } else if (created != MPI_COMM_NULL) {
    thread.lose_traffic();
  }
}

void record_idup(Thread& thread, MPI_Comm parent, MPI_Comm created, const MPI_Request* request) {
  const auto from = find_communicator(thread, parent);
  const auto made = add_communicator(created, parent, {from});
  if (from && made) {
    start_collective(thread, {Request::Collective, 0, from->id, made->id, {OTF2_COLLECTIVE_OP_CREATE_HANDLE}},
                     request);
  }
}

void comm_create_group(Thread& thread, MPI_Comm parent, MPI_Group, int tag, const MPI_Comm* created) {
  record_creation_by_members(thread, {find_communicator(thread, parent), tag}, *created);
}

int comm_free(Thread& thread, decltype(PMPI_Comm_free)* real, MPI_Comm* handle) {
  if (handle == nullptr || *handle == MPI_COMM_SELF) return real(handle);
  const auto freed = take_communicator(*handle);
  const int result = real(handle);
  if (result == MPI_SUCCESS && freed) {
    write_handle_collective(thread, OTF2_COLLECTIVE_OP_DESTROY_HANDLE, freed->id, {freed});
  }
  return result;
}

}  // namespace tracewind::recorder::mpi

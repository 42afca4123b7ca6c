#include "capture/recorder/mpi/handles.hpp"

namespace tracewind::recorder::mpi {

void write_handle_collective(Thread& thread, OTF2_CollectiveOp operation, OTF2_CommRef over,
                             std::initializer_list<std::optional<Communicator>> handles) {
  const auto record =
      operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ? OTF2_EvtWriter_CommCreate : OTF2_EvtWriter_CommDestroy;
  const std::int64_t end_ns = wall_ns();
  EventStream& events = thread.events();
  events.write(OTF2_EvtWriter_MpiCollectiveBegin, thread.call_start_ns());
  for (const auto& handle : handles) {
    if (handle) events.write(record, end_ns, handle->id);
  }
  events.attach(Attribute::Bytes, std::uint64_t{0});
  events.write(OTF2_EvtWriter_MpiCollectiveEnd, end_ns, operation, over, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void record_creation(Thread& thread, MPI_Comm parent, MPI_Comm created) {
  const auto from = Communicators::get().find(parent);
  const auto made = Communicators::get().add(created, created, {from});
  // MPI_Intercomm_merge has no recorded parent, but all who call it are in the result.
  if (const auto over = from ? from : made) {
    write_handle_collective(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE, over->id, {made});
  }
}

int comm_create_group(Thread& thread, decltype(PMPI_Comm_create_group)* real, MPI_Comm parent,
                      MPI_Group group, int tag, MPI_Comm* created) {
  const int result = real(parent, group, tag, created);
  if (result != MPI_SUCCESS) return result;
  // Only the members call, so this collective is over the new communicator.
  if (const auto made =
          Communicators::get().add(*created, *created, {Communicators::get().find(parent), tag})) {
    write_handle_collective(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE, made->id, {made});
  }
  return result;
}

// The call itself stays bare, like the other nonblocking collectives, but the copy's traffic is recorded.
int comm_idup(Thread&, decltype(PMPI_Comm_idup)* real, MPI_Comm parent, MPI_Comm* created,
              MPI_Request* request) {
  const int result = real(parent, created, request);
  if (result == MPI_SUCCESS) Communicators::get().add(*created, parent, {Communicators::get().find(parent)});
  return result;
}

int comm_free(Thread& thread, decltype(PMPI_Comm_free)* real, MPI_Comm* handle) {
  if (handle == nullptr || *handle == MPI_COMM_SELF) return real(handle);
  // Removed first: once it is free, another thread may be given the same handle.
  const auto freed = Communicators::get().remove(*handle);
  const int result = real(handle);
  if (result == MPI_SUCCESS && freed) {
    write_handle_collective(thread, OTF2_COLLECTIVE_OP_DESTROY_HANDLE, freed->id, {freed});
  }
  return result;
}

}  // namespace tracewind::recorder::mpi

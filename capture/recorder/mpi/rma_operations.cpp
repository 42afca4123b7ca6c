#include "capture/recorder/mpi/rma_operations.hpp"

#include "capture/recorder/mpi/requests.hpp"
#include "capture/recorder/mpi/rma_windows.hpp"
#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi {
namespace {

template <Record kRecord, class... Details>
void write_operation(Thread& thread, MPI_Win handle, int target, const MPI_Request* request,
                     Details... details) {
  Requests& requests = Requests::get();
  if (const auto window = find_window(thread, handle, target)) {
    const std::uint64_t id =
        request != nullptr ? requests.start({Request::OneSided, 0, window->id}, request) : requests.next_id();
    thread.write<kRecord>(window->id, target, id, details...);
  } else if (request != nullptr) {
    requests.start({}, request);
  }
}

}  // namespace

void put(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint offset,
         MPI_Count, MPI_Datatype, MPI_Win handle, const MPI_Request* request) {
  write_operation<Record::Put>(thread, handle, target, request, offset, bytes_of(count, type));
}

void get(Thread& thread, void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint offset, MPI_Count,
         MPI_Datatype, MPI_Win handle, const MPI_Request* request) {
  write_operation<Record::Get>(thread, handle, target, request, offset, bytes_of(count, type));
}

void accumulate(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint offset,
                MPI_Count, MPI_Datatype, MPI_Op, MPI_Win handle, const MPI_Request* request) {
  write_operation<Record::Atomic>(thread, handle, target, request, offset, bytes_of(count, type), 0,
                                  OTF2_RMA_ATOMIC_TYPE_ACCUMULATE);
}

void get_accumulate(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, void*,
                    MPI_Count result_count, MPI_Datatype result_type, int target, MPI_Aint offset, MPI_Count,
                    MPI_Datatype, MPI_Op operation, MPI_Win handle, const MPI_Request* request) {
  const std::uint64_t sent_bytes = operation == MPI_NO_OP ? 0 : bytes_of(count, type);
  write_operation<Record::Atomic>(thread, handle, target, request, offset, sent_bytes,
                                  bytes_of(result_count, result_type),
                                  OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE);
}

void fetch_and_op(Thread& thread, const void* origin, void* result, MPI_Datatype type, int target,
                  MPI_Aint offset, MPI_Op operation, MPI_Win handle) {
  get_accumulate(thread, origin, 1, type, result, 1, type, target, offset, 1, type, operation, handle);
}

void compare_and_swap(Thread& thread, const void*, const void*, void*, MPI_Datatype type, int target,
                      MPI_Aint offset, MPI_Win handle) {
  const std::uint64_t bytes = bytes_of(1, type);
  write_operation<Record::Atomic>(thread, handle, target, nullptr, offset, bytes, bytes,
                                  OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP);
}

}  // namespace tracewind::recorder::mpi

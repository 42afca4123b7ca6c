#include "capture/recorder/mpi/rma_windows.hpp"

#include <mutex>

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/groups.hpp"
#include "capture/recorder/mpi/handle_table.hpp"

namespace tracewind::recorder::mpi {
namespace {

using RmaWindows = HandleTable<MPI_Win, RmaWindow>;

OTF2_RmaWinRef define_window(const Communicator& over) {
  static std::mutex mutex;  // the journal's order gives the ids
  static OTF2_RmaWinRef defined = 0;
  const std::lock_guard lock(mutex);
  Part::get().note(Entry("rma_window").number("communicator", over.id));
  return defined++;
}

template <Record kRecord>
void open_epoch(Thread& thread, MPI_Win handle, OTF2_GroupRef RmaWindow::* side, MPI_Group group) {
  static std::mutex mutex;  // one thread may post while another starts
  const auto lock = lock_if_concurrent(mutex);
  if (auto window = find_window(thread, handle)) {
    (*window).*side = define_group(group);
    RmaWindows::get().set(handle, *window);
    thread.write<kRecord>(window->id, (*window).*side);
  }
}

}  // namespace

std::optional<RmaWindow> find_window(Thread& thread, MPI_Win handle, int target) {
  if (target == MPI_PROC_NULL) return std::nullopt;
  auto found = RmaWindows::get().find(handle);
  if (!found) thread.lose_traffic();
  return found;
}

void record_window(Thread& thread, MPI_Comm comm, MPI_Win created, bool owns_memory) {
  RmaWindows::get().take(created);  // its last owner may have been freed in a callback
  const auto over = find_communicator(thread, comm);
  if (!over) return;
  const RmaWindow window = {define_window(*over), owns_memory};
  RmaWindows::get().set(created, window);
  thread.write<Record::RmaCollectiveBegin>();
  thread.write<Record::WinCreate>(window.id);
  thread.write<Record::RmaCollectiveEnd>(window.id, owns_memory
                                                        ? OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE
                                                        : OTF2_COLLECTIVE_OP_CREATE_HANDLE);
}

int win_free(Thread& thread, decltype(PMPI_Win_free)* real, MPI_Win* handle) {
  const auto freed = handle != nullptr ? RmaWindows::get().take(*handle) : std::nullopt;
  const int result = real(handle);
  if (result != MPI_SUCCESS || !freed) return result;
  thread.write<Record::RmaCollectiveBegin>();
  thread.write<Record::WinDestroy>(freed->id);
  thread.write<Record::RmaCollectiveEnd>(freed->id, freed->owns_memory
                                                        ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE
                                                        : OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
  return result;
}

void win_fence(Thread& thread, int, MPI_Win handle) {
  if (const auto window = find_window(thread, handle)) {
    thread.write<Record::RmaCollectiveBegin>();
    thread.write<Record::RmaCollectiveEnd>(window->id, OTF2_COLLECTIVE_OP_BARRIER);
  }
}

void win_post(Thread& thread, MPI_Group origins, int, MPI_Win handle) {
  open_epoch<Record::Post>(thread, handle, &RmaWindow::origins, origins);
}

void win_start(Thread& thread, MPI_Group targets, int, MPI_Win handle) {
  open_epoch<Record::Start>(thread, handle, &RmaWindow::targets, targets);
}

void win_complete(Thread& thread, MPI_Win handle) {
  if (const auto window = find_window(thread, handle))
    thread.write<Record::Complete>(window->id, window->targets);
}

void win_wait(Thread& thread, MPI_Win handle) {
  if (const auto window = find_window(thread, handle))
    thread.write<Record::Wait>(window->id, window->origins);
}

void win_test(Thread& thread, MPI_Win handle, const int* done) {
  if (*done == 0) return;
  thread.poll_succeeded();
  win_wait(thread, handle);
}

void win_lock(Thread& thread, int type, int target, int, MPI_Win handle) {
  if (const auto window = find_window(thread, handle, target)) {
    thread.write<Record::Lock>(window->id, target,
                               type == MPI_LOCK_EXCLUSIVE ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
  }
}

void win_lock_all(Thread& thread, int, MPI_Win handle) {
  if (const auto window = find_window(thread, handle)) {
    thread.write<Record::Lock>(window->id, OTF2_UNDEFINED_UINT32, OTF2_LOCK_SHARED);
  }
}

}  // namespace tracewind::recorder::mpi

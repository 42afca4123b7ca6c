// The windows of one-sided communication, and the calls that synchronise access to them.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <optional>

#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

struct RmaWindow {
  OTF2_RmaWinRef id = OTF2_UNDEFINED_RMA_WIN;
  bool owns_memory = false;
  // Those of the open epochs: the calls that end an epoch do not name its group again.
  OTF2_GroupRef targets = OTF2_UNDEFINED_GROUP;
  OTF2_GroupRef origins = OTF2_UNDEFINED_GROUP;
};

// Nothing for MPI_PROC_NULL. A window that is not known means that the thread's call goes unrecorded.
std::optional<RmaWindow> find_window(Thread& thread, MPI_Win handle, int target = 0);

void record_window(Thread& thread, MPI_Comm comm, MPI_Win created, bool owns_memory);

template <class... Arguments>
void win_create(Thread& thread, Arguments... arguments) {
  record_window(thread, argument<-2>(arguments...), *argument<-1>(arguments...), false);
}

template <class... Arguments>
void win_allocate(Thread& thread, Arguments... arguments) {
  record_window(thread, argument<-3>(arguments...), *argument<-1>(arguments...), true);
}

int win_free(Thread& thread, decltype(PMPI_Win_free)* real, MPI_Win* handle);
void win_fence(Thread& thread, int, MPI_Win handle);

void win_post(Thread& thread, MPI_Group origins, int, MPI_Win handle);
void win_start(Thread& thread, MPI_Group targets, int, MPI_Win handle);
void win_complete(Thread& thread, MPI_Win handle);
void win_wait(Thread& thread, MPI_Win handle);
void win_test(Thread& thread, MPI_Win handle, const int* done);

void win_lock(Thread& thread, int type, int target, int, MPI_Win handle);
void win_lock_all(Thread& thread, int, MPI_Win handle);

// For the calls that unlock or flush one target, and all of them.
template <Record kRecord>
void win_sync_one(Thread& thread, int target, MPI_Win handle) {
  if (const auto window = find_window(thread, handle, target)) thread.write<kRecord>(window->id, target);
}

template <Record kRecord>
void win_sync_all(Thread& thread, MPI_Win handle) {
  if (const auto window = find_window(thread, handle))
    thread.write<kRecord>(window->id, OTF2_UNDEFINED_UINT32);
}

}  // namespace tracewind::recorder::mpi

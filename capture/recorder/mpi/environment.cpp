#include "capture/recorder/mpi/environment.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstring>

#include "capture/recorder/mpi/clock_offsets.hpp"
#include "capture/recorder/mpi/crowding.hpp"
#include "capture/recorder/mpi/handle_table.hpp"
#include "capture/recorder/mpi/handles.hpp"
#include "capture/recorder/mpi/roll_call.hpp"
#include "capture/recorder/openmp/runtime.hpp"

namespace tracewind::recorder::mpi {
namespace {

const ClockOffsets* clock_offsets = nullptr;

const char* file_that_holds(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 ? symbol.dli_fname : "";
}

bool was_spawned() {
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  return parent != MPI_COMM_NULL;
}

// False if the program has loaded another MPI library than the recorder was linked with.
bool has_own_library() {
  void* recorder = dlopen(file_that_holds(static_cast<const void*>(&clock_offsets)), RTLD_LAZY | RTLD_NOLOAD);
  if (recorder == nullptr) return true;
  const void* linked = dlsym(recorder, "PMPI_Get_version");
  const void* in_use = dlsym(RTLD_DEFAULT, "PMPI_Get_version");
  dlclose(recorder);
  if (linked == nullptr || linked == in_use) return true;
  Part::get().note(
      Entry("other_mpi").text("used", file_that_holds(in_use)).text("linked", file_that_holds(linked)));
  return false;
}

void write_predefined(Thread& thread, OTF2_CollectiveOp operation) {
  if (const auto world = find_communicator(thread, MPI_COMM_WORLD)) {
    write_handle_collective(thread, operation, world->id, {world, find_communicator(thread, MPI_COMM_SELF)});
  }
}

// Returns whether all of the job is being recorded.
bool join_job(const Thread& thread) {
  if (was_spawned()) return false;  // such processes have a world of their own, with ranks that would clash
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Part::get().set_ranks(ranks);
  Part::get().note(Entry("init")
                       .number("number", rank)
                       .number("world_size", ranks)
                       .number("main_thread", thread.number()));
  return everyone_signed(ranks);
}

}  // namespace

bool prepare_init() {
  Part::get().note_mpi();
  if (has_own_library()) {
    if (sign_roll()) return true;
    Part::get().fail(std::strerror(errno));
  }
  Part::get().stop();
  return false;
}

void record_init(Thread& thread) {
  if (!join_job(thread)) {
    Part::get().stop();
    return;
  }
  int threading = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&threading);
  clock_offsets = new ClockOffsets;
  Part::get().choose_clock(worst_crowding(openmp::expected_threads(threading != MPI_THREAD_SINGLE)));
  clock_offsets->measure();

  calls_are_concurrent = threading == MPI_THREAD_MULTIPLE;
  add_predefined_communicators();
  write_predefined(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
  TimeWindow::get().start_counting(wall_ns());
}

int finalize(Thread& thread, decltype(PMPI_Finalize)* real) {
  if (clock_offsets != nullptr) clock_offsets->measure();
  const int result = real();
  write_predefined(thread, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
  thread.close();
  openmp::note_runtime();
  finish_recording();
  return result;
}

}  // namespace tracewind::recorder::mpi

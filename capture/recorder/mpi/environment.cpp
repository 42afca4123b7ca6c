#include "capture/recorder/mpi/environment.hpp"

#include <dlfcn.h>

#include <string>

#include "capture/recorder/mpi/crowding.hpp"
#include "capture/recorder/mpi/handles.hpp"
#include "capture/recorder/mpi/requests.hpp"

namespace tracewind::recorder::mpi {
namespace {

bool has_own_library = true;

const char* file_that_holds(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 ? symbol.dli_fname : "";
}

bool was_spawned() {
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  return parent != MPI_COMM_NULL;
}

void write_predefined(Thread& thread, OTF2_CollectiveOp operation) {
  if (const auto world = Communicators::get().find(MPI_COMM_WORLD)) {
    write_handle_collective(thread, operation, world->id, {world, Communicators::get().find(MPI_COMM_SELF)});
  }
}

}  // namespace

void check_library() {
  void* recorder = dlopen(file_that_holds(&has_own_library), RTLD_LAZY | RTLD_NOLOAD);
  if (recorder == nullptr) return;
  const void* linked = dlsym(recorder, "PMPI_Get_version");
  const void* in_use = dlsym(RTLD_DEFAULT, "PMPI_Get_version");
  dlclose(recorder);
  has_own_library = linked == nullptr || linked == in_use;
  if (has_own_library) return;
  Part::get().note(
      Entry("other_mpi").text("used", file_that_holds(in_use)).text("linked", file_that_holds(linked)));
  Part::get().stop();
}

void record_init(Thread& thread) {
  if (!has_own_library) return;
  Part& part = Part::get();
  if (was_spawned()) {  // such processes have a world of their own, with ranks that would clash
    part.stop();
    return;
  }

  const Crowding crowding = worst_crowding();
  if (part.clock() == Clock::Auto) part.set_clock(crowding.excess() > 0 ? Clock::Cpu : Clock::Wall);

  int rank = 0;
  int ranks = 0;
  int threading = MPI_THREAD_SINGLE;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Query_thread(&threading);
  Requests::get().set_concurrent(threading == MPI_THREAD_MULTIPLE);
  Communicators::get().add_predefined();
  part.note(Entry("init")
                .number("number", rank)
                .number("world_size", ranks)
                .number("main_thread", thread.number())
                .text("clock", part.clock() == Clock::Cpu ? "cpu" : "wall")
                .number("crowded_ranks", crowding.ranks)
                .number("crowded_cores", crowding.cores));
  write_predefined(thread, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
}

int finalize(Thread& thread, decltype(PMPI_Finalize)* real) {
  const int result = real();
  write_predefined(thread, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
  thread.leave_call();
  finish_recording();
  return result;
}

}  // namespace tracewind::recorder::mpi

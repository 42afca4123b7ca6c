// Open MPI's Fortran bindings call PMPI directly, past the wrappers. They convert a communicator on the way,
// which gives them away in a program that mixes Fortran with C.
#include <dlfcn.h>
#include <mpi.h>

#include "capture/recorder/part.hpp"

#ifdef OPEN_MPI
extern "C" MPI_Comm PMPI_Comm_f2c(MPI_Fint comm) {
  using tracewind::recorder::Part;
  static const auto real = [] {
    Part::get().warn("fortran");
    return reinterpret_cast<decltype(PMPI_Comm_f2c)*>(dlsym(RTLD_NEXT, "PMPI_Comm_f2c"));
  }();
  return real(comm);
}
#endif

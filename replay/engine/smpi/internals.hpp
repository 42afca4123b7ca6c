// What SimGrid's installed headers lack. Its library exports these, alike from 3.32 to 4.1.
#pragma once

#include <xbt/sysdep.h>

#include <cstring>
#include <string>
#include <vector>

#include "replay/engine/smpi/compat.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are SimGrid's
namespace simgrid::smpi {

struct s_mpi_coll_description_t {
  std::string name;
  std::string description;
  void* coll;
};

namespace colls {
std::vector<s_mpi_coll_description_t>* get_smpi_coll_descriptions(const std::string& name);
void set_bcast(const std::string& name);
}  // namespace colls

// What MPI_Isend and the like come down to, and what SMPI's own replay calls. Each wrapper would ask the
// system for the CPU time twice, to measure a program that is not there.
class Request {
 public:
  static MPI_Request isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
  static MPI_Request issend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
  static MPI_Request irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm);
  static int wait(MPI_Request* request, MPI_Status* status);
};

class ActorExt {
 public:
  static xbt::Extension<s4u::Actor, ActorExt> EXTENSION_ID;
  MPI_Comm comm_world() const;
};

}  // namespace simgrid::smpi
// NOLINTEND(readability-identifier-naming)

namespace tracewind::replay::compat {

inline std::vector<std::string> algorithms_of(const std::string& collective) {
  std::vector<std::string> names;
  for (const auto& each : *simgrid::smpi::colls::get_smpi_coll_descriptions(collective))
    names.push_back(each.name);
  return names;
}

inline void set_bcast(const std::string& algorithm) { simgrid::smpi::colls::set_bcast(algorithm); }

// In a replay SMPI still copies the few numbers by which it finds a communicator's nodes. It then frees the
// sender's buffer, taking it for a duplicate, which it never made if the receiver was late. This makes one.
inline void mend_copying() {
  smpi_comm_set_copy_data_callback([](smx_activity_t transfer, void* buffer, size_t bytes) {
    // CommImpl is only declared. ActivityImpl is its first base.
    smpi_comm_copy_buffer_callback(reinterpret_cast<simgrid::kernel::activity::CommImpl*>(transfer),
                                   std::memcpy(xbt_malloc(bytes), buffer, bytes), bytes);
  });
}

// Outside smpirun, MPI_COMM_WORLD is only a stand-in for this, and algorithms that look for nodes crash on
// it.
inline MPI_Comm own_world() {
  return s4u::Actor::self()->extension(simgrid::smpi::ActorExt::EXTENSION_ID)->comm_world();
}

}  // namespace tracewind::replay::compat

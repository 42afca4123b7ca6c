// The communicators of this process, by handle.
//
// Each is journalled with its parent and members. Its members make the same communicators in the same order,
// so the journals are matched after the run, without a message between ranks.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <optional>

#include "capture/recorder/thread.hpp"

namespace tracewind::recorder::mpi {

struct Communicator {
  OTF2_CommRef id = OTF2_UNDEFINED_COMM;
  int rank = 0;
  int size = 0;
  int peers = 0;  // the size of the remote group, or else of the only one
  bool is_inter = false;
};

// What tells a new communicator from others with the same members.
struct Origin {
  std::optional<Communicator> parent;
  int tag = 0;
};

void add_predefined_communicators();
// `model` has the members of `handle`, which itself may not be usable yet.
// Adds nothing for MPI_COMM_NULL, or for members from another job.
std::optional<Communicator> add_communicator(MPI_Comm handle, MPI_Comm model, const Origin& origin);
std::optional<Communicator> take_communicator(MPI_Comm handle);

// A communicator that is not known means that the thread's call goes unrecorded, and the user is told so.
std::optional<Communicator> find_communicator(Thread& thread, MPI_Comm handle);

}  // namespace tracewind::recorder::mpi

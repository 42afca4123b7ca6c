// The intracommunicators of this process, by handle.
//
// Each is journalled with its parent and members. Its members make the same communicators in the same order,
// so the journals are matched after the run, without a message between ranks.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <mutex>
#include <optional>
#include <unordered_map>

namespace tracewind::recorder::mpi {

struct Communicator {
  OTF2_CommRef id;
  int rank;
  int size;
};

// What tells a new communicator from others with the same members.
struct Origin {
  std::optional<Communicator> parent;
  int tag = 0;
};

class Communicators {
 public:
  static Communicators& get() {
    static Communicators& communicators = *new Communicators;
    return communicators;
  }

  void add_predefined();
  // `model` has the members of `handle`, which itself may not be usable yet.
  // Adds nothing for MPI_COMM_NULL, an intercommunicator, or members from another job.
  std::optional<Communicator> add(MPI_Comm handle, MPI_Comm model, const Origin& origin);
  std::optional<Communicator> remove(MPI_Comm handle);

  // A communicator that is not known means that traffic goes unrecorded, and the user is told so.
  std::optional<Communicator> find(MPI_Comm handle);

 private:
  std::optional<Communicator> world_;
  std::mutex mutex_;
  std::unordered_map<MPI_Comm, Communicator> others_;
  OTF2_CommRef defined_ = 0;
};

}  // namespace tracewind::recorder::mpi

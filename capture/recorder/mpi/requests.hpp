// The requests that this process has started and not yet completed.
//
// A handle does not always name one request: MPI gives the same handle to all sends that finish at once.
// Those are told apart by the variable that the handle was stored in, and failing that by age.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "capture/recorder/mpi/volumes.hpp"

namespace tracewind::recorder::mpi {

struct Request {
  // A silent request completes without a record. It is kept so that it does not take another's place.
  enum Kind : std::uint8_t { Silent, Send, Receive, Exchange, Collective, OneSided, File };

  Kind kind = Silent;
  std::uint64_t id = 0;
  std::uint32_t over = OTF2_UNDEFINED_COMM;  // the communicator or window
  OTF2_CommRef created = OTF2_UNDEFINED_COMM;
  Volume volume{};  // NOLINT(readability-redundant-member-init): lets it be left out
  const MPI_Request* variable = nullptr;
};

class Requests {
 public:
  static Requests& get() {
    static Requests& requests = *new Requests;
    return requests;
  }

  // Ids rise in the order in which operations are posted.
  std::uint64_t next_id();
  // Adds the request that MPI has just stored in `variable`. Returns its id, which is new unless it had one.
  std::uint64_t start(const Request& request, const MPI_Request* variable);
  std::optional<Request> take(MPI_Request handle, const MPI_Request* variable);
  void put_back(MPI_Request handle, const Request& request);

 private:
  // The latest request stored in a variable. Most are completed through that variable, and never filed.
  struct Slot {
    Request request;
    MPI_Request unfiled_handle = MPI_REQUEST_NULL;
    bool is_listed = false;
  };

  Slot& slot_of(const MPI_Request* variable);
  void file(Slot& slot);
  std::optional<Request> take_filed(MPI_Request handle, std::uint64_t likely_id);

  std::mutex mutex_;
  std::uint64_t started_ = 0;
  std::array<Slot, 4096> slots_;  // by a hash of the variable; a collision falls back on age
  std::vector<Slot*> used_slots_;
  std::map<std::pair<MPI_Request, std::uint64_t>, Request> by_handle_and_id_;
};

}  // namespace tracewind::recorder::mpi

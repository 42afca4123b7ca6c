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

namespace tracewind::recorder::mpi {

struct Request {
  // A silent request completes without a record. It is kept so that it does not take another's place.
  enum Kind : std::uint8_t { Send, Receive, Silent };

  Kind kind;
  OTF2_CommRef communicator;
  const MPI_Request* variable;
  std::uint64_t id;
};

class Requests {
 public:
  static Requests& get() {
    static Requests& requests = *new Requests;
    return requests;
  }

  // Whether threads may be in MPI at the same time.
  bool concurrent() const { return concurrent_; }
  void set_concurrent(bool concurrent) { concurrent_ = concurrent; }

  // Adds the request that MPI has just stored in `variable`, and returns its id.
  std::uint64_t start(Request::Kind kind, OTF2_CommRef communicator, const MPI_Request* variable);
  std::optional<Request> take(MPI_Request handle, const MPI_Request* variable);
  void put_back(MPI_Request handle, const Request& request);

 private:
  std::unique_lock<std::mutex> lock();
  std::uint64_t& latest_id_in(const MPI_Request* variable);

  bool concurrent_ = false;
  std::mutex mutex_;
  std::uint64_t started_ = 0;
  std::map<std::pair<MPI_Request, std::uint64_t>, Request> by_handle_and_id_;
  std::array<std::uint64_t, 4096> latest_ids_{};  // by a hash of the variable; a collision falls back on age
};

}  // namespace tracewind::recorder::mpi

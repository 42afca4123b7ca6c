// Persistent requests. Each start is recorded as a nonblocking send or receive with an id of its own.
#pragma once

#include <mpi.h>

#include <memory>

#include "capture/recorder/mpi/handle_table.hpp"
#include "capture/recorder/mpi/transfers.hpp"

namespace tracewind::recorder::mpi {

using PersistentRequests = HandleTable<MPI_Request, Transfer>;

// Any other persistent request: a collective, or a partitioned transfer.
class Startable {
 public:
  Startable() = default;
  Startable(const Startable&) = delete;
  Startable& operator=(const Startable&) = delete;
  virtual ~Startable() = default;

  virtual void start(Thread& thread, const MPI_Request* request) = 0;
};

using Startables = HandleTable<MPI_Request, std::shared_ptr<Startable>>;

inline void forget_persistent(MPI_Request request) {
  if (!PersistentRequests::get().take(request)) Startables::get().take(request);
}

template <SendMode kMode>
void send_init(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int peer, int tag,
               MPI_Comm comm, const MPI_Request* request) {
  PersistentRequests::get().set(*request, outgoing(thread, count, type, peer, tag, comm, kMode));
}

inline void recv_init(Thread& thread, void*, MPI_Count, MPI_Datatype, int peer, int, MPI_Comm comm,
                      const MPI_Request* request) {
  PersistentRequests::get().set(*request, incoming(thread, peer, comm));
}

inline void start(Thread& thread, const MPI_Request* request) {
  if (const auto transfer = PersistentRequests::get().find(*request)) {
    start_transfer(thread, *transfer, request);
  } else if (const auto startable = Startables::get().find(*request)) {
    (*startable)->start(thread, request);
  } else {
    thread.lose_traffic();
  }
}

inline void startall(Thread& thread, int count, const MPI_Request* requests) {
  for (int index = 0; index < count; ++index) start(thread, requests + index);
}

}  // namespace tracewind::recorder::mpi

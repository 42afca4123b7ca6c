// Probes. A matched probe takes its message out of the queue, so the receive is posted there.
#pragma once

#include <mpi.h>

#include <optional>

#include "capture/recorder/mpi/completion.hpp"
#include "capture/recorder/mpi/handle_table.hpp"
#include "capture/recorder/mpi/point_to_point.hpp"
#include "capture/recorder/mpi/transfers.hpp"

namespace tracewind::recorder::mpi {

using MatchedMessages = HandleTable<MPI_Message, Request>;

inline void write_finding(Thread& thread, const MPI_Status& status, int peer, MPI_Comm comm) {
  if (const auto channel = channel_to(thread, peer, comm))
    thread.write<Record::Probed>(channel->id, status.MPI_SOURCE, status.MPI_TAG);
}

inline int probe(Thread& thread, decltype(PMPI_Probe)* real, int peer, int tag, MPI_Comm comm,
                 MPI_Status* given) {
  Status status(given);
  const int result = real(peer, tag, comm, status.get());
  if (result == MPI_SUCCESS) write_finding(thread, *status.get(), peer, comm);
  return result;
}

inline int iprobe(Thread& thread, decltype(PMPI_Iprobe)* real, int peer, int tag, MPI_Comm comm, int* found,
                  MPI_Status* given) {
  Status status(given);
  const int result = real(peer, tag, comm, found, status.get());
  if (result == MPI_SUCCESS && *found != 0) {
    thread.poll_succeeded();
    write_finding(thread, *status.get(), peer, comm);
  }
  return result;
}

inline void mprobe(Thread& thread, int peer, int, MPI_Comm comm, const MPI_Message* message, MPI_Status*) {
  if (const auto channel = channel_to(thread, peer, comm)) {
    const Request request = {Request::Receive, Requests::get().next_id(), channel->id};
    MatchedMessages::get().set(*message, request);
    thread.write<Record::IrecvRequest>(request.id);
  }
}

inline void improbe(Thread& thread, int peer, int tag, MPI_Comm comm, const int* found,
                    const MPI_Message* message, MPI_Status* status) {
  if (*found == 0) return;
  thread.poll_succeeded();
  mprobe(thread, peer, tag, comm, message, status);
}

inline Request take_message(const MPI_Message* message) {
  return message != nullptr ? MatchedMessages::get().take(*message).value_or(Request{}) : Request{};
}

template <class Real>
int mrecv(Thread& thread, Real real, void* buffer, MPI_Count count, MPI_Datatype type, MPI_Message* message,
          MPI_Status* given) {
  const Request matched = take_message(message);
  Status status(given);
  const int result = real(buffer, count, type, message, status.get());
  if (took_message(result) && matched.kind == Request::Receive) write_arrival(thread, matched, *status.get());
  return result;
}

template <class Real>
int imrecv(Thread&, Real real, void* buffer, MPI_Count count, MPI_Datatype type, MPI_Message* message,
           MPI_Request* request) {
  const Request matched = take_message(message);
  const int result = real(buffer, count, type, message, request);
  if (result == MPI_SUCCESS) Requests::get().start(matched, request);
  return result;
}

}  // namespace tracewind::recorder::mpi

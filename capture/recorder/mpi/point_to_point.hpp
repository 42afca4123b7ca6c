// The calls that send and receive. Only the region tells the send modes apart.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/sizes.hpp"
#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

// The program's status, or the recorder's own if the program ignores it.
class Status {
 public:
  explicit Status(MPI_Status* given) : status_(given != MPI_STATUS_IGNORE ? given : &own_) {}
  Status(const Status&) = delete;
  Status& operator=(const Status&) = delete;

  MPI_Status* get() { return status_; }

 private:
  MPI_Status own_{};
  MPI_Status* status_;
};

void send(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm);
void isend(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
           const MPI_Request* request);
void irecv(Thread& thread, void*, MPI_Count, MPI_Datatype, int peer, int, MPI_Comm comm,
           const MPI_Request* request);
void write_receive(Thread& thread, const MPI_Status& status, int peer, MPI_Comm comm);

template <class Real>
int recv(Thread& thread, Real real, void* buffer, MPI_Count count, MPI_Datatype type, int peer, int tag,
         MPI_Comm comm, MPI_Status* given) {
  Status status(given);
  const int result = real(buffer, count, type, peer, tag, comm, status.get());
  if (took_message(result)) write_receive(thread, *status.get(), peer, comm);
  return result;
}

template <class Real>
int sendrecv(Thread& thread, Real real, const void* send_buffer, MPI_Count send_count, MPI_Datatype send_type,
             int receiver, int send_tag, void* recv_buffer, MPI_Count recv_count, MPI_Datatype recv_type,
             int sender, int recv_tag, MPI_Comm comm, MPI_Status* given) {
  Status status(given);
  const int result = real(send_buffer, send_count, send_type, receiver, send_tag, recv_buffer, recv_count,
                          recv_type, sender, recv_tag, comm, status.get());
  if (took_message(result)) {
    send(thread, send_buffer, send_count, send_type, receiver, send_tag, comm);
    write_receive(thread, *status.get(), sender, comm);
  }
  return result;
}

template <class Real>
int sendrecv_replace(Thread& thread, Real real, void* buffer, MPI_Count count, MPI_Datatype type,
                     int receiver, int send_tag, int sender, int recv_tag, MPI_Comm comm, MPI_Status* given) {
  Status status(given);
  const int result = real(buffer, count, type, receiver, send_tag, sender, recv_tag, comm, status.get());
  if (took_message(result)) {
    send(thread, buffer, count, type, receiver, send_tag, comm);
    write_receive(thread, *status.get(), sender, comm);
  }
  return result;
}

}  // namespace tracewind::recorder::mpi

#include "capture/recorder/mpi/point_to_point.hpp"

#include "capture/recorder/mpi/transfers.hpp"

namespace tracewind::recorder::mpi {

[[gnu::flatten]] void send(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int peer, int tag,
                           MPI_Comm comm) {
  if (const auto channel = channel_to(thread, peer, comm)) {
    thread.write<Record::Send>(channel->id, peer, tag, bytes_of(count, type));
  }
}

[[gnu::flatten]] void write_receive(Thread& thread, const MPI_Status& status, int peer, MPI_Comm comm) {
  if (const auto channel = channel_to(thread, peer, comm)) {
    thread.write<Record::Recv>(channel->id, status.MPI_SOURCE, status.MPI_TAG, received_bytes(status));
  }
}

[[gnu::flatten]] void isend(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int peer,
                            int tag, MPI_Comm comm, const MPI_Request* request) {
  start_transfer(thread, outgoing(thread, count, type, peer, tag, comm, SendMode::ByRegion), request);
}

[[gnu::flatten]] void irecv(Thread& thread, void*, MPI_Count, MPI_Datatype, int peer, int, MPI_Comm comm,
                            const MPI_Request* request) {
  start_transfer(thread, incoming(thread, peer, comm), request);
}

}  // namespace tracewind::recorder::mpi

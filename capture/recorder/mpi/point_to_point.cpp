#include "capture/recorder/mpi/point_to_point.hpp"

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/requests.hpp"
#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi {
namespace {

// Nothing for MPI_PROC_NULL, with which no message is exchanged.
std::optional<Communicator> channel_to(int peer, MPI_Comm comm) {
  return peer == MPI_PROC_NULL ? std::nullopt : Communicators::get().find(comm);
}

// A receive whose buffer was too short has failed, but has taken its message all the same.
bool took_message(int result) {
  int error_class = result;
  if (result != MPI_SUCCESS) PMPI_Error_class(result, &error_class);
  return error_class == MPI_SUCCESS || error_class == MPI_ERR_TRUNCATE;
}

void write_send(Thread& thread, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  if (const auto channel = channel_to(peer, comm)) {
    thread.events().write(OTF2_EvtWriter_MpiSend, thread.call_start_ns(), peer, channel->id, tag,
                          bytes_of(count, type));
  }
}

void write_receive(Thread& thread, const MPI_Status& status, int peer, MPI_Comm comm) {
  if (const auto channel = channel_to(peer, comm)) {
    thread.events().write(OTF2_EvtWriter_MpiRecv, wall_ns(), status.MPI_SOURCE, channel->id, status.MPI_TAG,
                          received_bytes(status));
  }
}

}  // namespace

int send(Thread& thread, decltype(PMPI_Send)* real, const void* buffer, int count, MPI_Datatype type,
         int peer, int tag, MPI_Comm comm) {
  const int result = real(buffer, count, type, peer, tag, comm);
  if (result == MPI_SUCCESS) write_send(thread, count, type, peer, tag, comm);
  return result;
}

int recv(Thread& thread, decltype(PMPI_Recv)* real, void* buffer, int count, MPI_Datatype type, int peer,
         int tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real(buffer, count, type, peer, tag, comm, status);
  if (took_message(result)) write_receive(thread, *status, peer, comm);
  return result;
}

int sendrecv(Thread& thread, decltype(PMPI_Sendrecv)* real, const void* send_buffer, int send_count,
             MPI_Datatype send_type, int receiver, int send_tag, void* recv_buffer, int recv_count,
             MPI_Datatype recv_type, int sender, int recv_tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real(send_buffer, send_count, send_type, receiver, send_tag, recv_buffer, recv_count,
                          recv_type, sender, recv_tag, comm, status);
  if (took_message(result)) {
    write_send(thread, send_count, send_type, receiver, send_tag, comm);
    write_receive(thread, *status, sender, comm);
  }
  return result;
}

int sendrecv_replace(Thread& thread, decltype(PMPI_Sendrecv_replace)* real, void* buffer, int count,
                     MPI_Datatype type, int receiver, int send_tag, int sender, int recv_tag, MPI_Comm comm,
                     MPI_Status* status) {
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real(buffer, count, type, receiver, send_tag, sender, recv_tag, comm, status);
  if (took_message(result)) {
    write_send(thread, count, type, receiver, send_tag, comm);
    write_receive(thread, *status, sender, comm);
  }
  return result;
}

int isend(Thread& thread, decltype(PMPI_Isend)* real, const void* buffer, int count, MPI_Datatype type,
          int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  const int result = real(buffer, count, type, peer, tag, comm, request);
  if (result != MPI_SUCCESS) return result;
  if (const auto channel = channel_to(peer, comm)) {
    thread.events().write(OTF2_EvtWriter_MpiIsend, thread.call_start_ns(), peer, channel->id, tag,
                          bytes_of(count, type), Requests::get().start(Request::Send, channel->id, request));
  } else {
    Requests::get().start(Request::Silent, OTF2_UNDEFINED_COMM, request);
  }
  return result;
}

int irecv(Thread& thread, decltype(PMPI_Irecv)* real, void* buffer, int count, MPI_Datatype type, int peer,
          int tag, MPI_Comm comm, MPI_Request* request) {
  const int result = real(buffer, count, type, peer, tag, comm, request);
  if (result != MPI_SUCCESS) return result;
  if (const auto channel = channel_to(peer, comm)) {
    thread.events().write(OTF2_EvtWriter_MpiIrecvRequest, thread.call_start_ns(),
                          Requests::get().start(Request::Receive, channel->id, request));
  } else {
    Requests::get().start(Request::Silent, OTF2_UNDEFINED_COMM, request);
  }
  return result;
}

}  // namespace tracewind::recorder::mpi

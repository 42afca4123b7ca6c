#include "capture/recorder/mpi/collectives.hpp"

namespace tracewind::recorder::mpi {

[[gnu::flatten]] void write_collective_end(Thread& thread, OTF2_CommRef over, const Volume& volume) {
  thread.write<Record::CollectiveEnd>(over, volume.operation, volume.root, volume.sent_bytes,
                                      volume.received_bytes, volume.block_bytes);
}

void start_collective(Thread& thread, const Request& request, const MPI_Request* variable) {
  thread.write<Record::CollectiveRequest>(request.over, Requests::get().start(request, variable));
}

void write_collective_completion(Thread& thread, const Request& request) {
  const Volume& volume = request.volume;
  if (request.created != OTF2_UNDEFINED_COMM) thread.write<Record::CommCreate>(request.created);
  thread.write<Record::CollectiveComplete>(request.over, volume.operation, volume.root, volume.sent_bytes,
                                           volume.received_bytes, volume.block_bytes, request.id);
}

}  // namespace tracewind::recorder::mpi

#include "capture/recorder/mpi/collectives.hpp"

namespace tracewind::recorder::mpi {

void write_collective(Thread& thread, const Communicator& communicator, const Volume& volume) {
  EventStream& events = thread.events();
  events.write(OTF2_EvtWriter_MpiCollectiveBegin, thread.call_start_ns());
  for (std::uint32_t peer = 0; peer < volume.bytes_to_peer.size(); ++peer) {
    const std::uint64_t bytes = volume.bytes_to_peer[peer];
    if (bytes == 0) continue;
    events.attach(Attribute::Peer, peer);
    events.write(OTF2_EvtWriter_ParameterUnsignedInt, thread.call_start_ns(), kBytesToPeer, bytes);
  }
  events.attach(Attribute::Bytes, volume.block_bytes);
  events.write(OTF2_EvtWriter_MpiCollectiveEnd, wall_ns(), volume.operation, communicator.id, volume.root,
               volume.sent_bytes, volume.received_bytes);
}

}  // namespace tracewind::recorder::mpi

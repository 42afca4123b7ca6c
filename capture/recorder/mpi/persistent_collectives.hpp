// Persistent collectives. Each start holds a region of no length, named after the nonblocking collective that
// it amounts to, so that those of one MPI_Startall stay apart.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "capture/recorder/mpi/collectives.hpp"
#include "capture/recorder/mpi/persistent.hpp"

namespace tracewind::recorder::mpi {

class PersistentCollective : public Startable {
 public:
  PersistentCollective(const WrappedFunction& init, OTF2_CommRef over, const Volume& volume,
                       std::vector<volume::PeerBytes> peer_bytes);

  void start(Thread& thread, const MPI_Request* request) override;

 private:
  OTF2_RegionRef region_;
  std::uint32_t series_;
  Request request_;
  std::vector<volume::PeerBytes> peer_bytes_;
};

// The arguments are those of the blocking form, then an info and the request.
template <auto kMeasure, class... Arguments>
void collective_init(Thread& thread, Arguments... arguments) {
  if (const auto over = find_communicator(thread, argument<-3>(arguments...))) {
    std::vector<volume::PeerBytes> peer_bytes;
    const Volume volume = measure_leading<kMeasure>({*over, thread, &peer_bytes}, std::tuple(arguments...),
                                                    std::make_index_sequence<sizeof...(Arguments) - 2>());
    Startables::get().set(
        *argument<-1>(arguments...),
        std::make_shared<PersistentCollective>(thread.call(), over->id, volume, std::move(peer_bytes)));
  }
}

}  // namespace tracewind::recorder::mpi

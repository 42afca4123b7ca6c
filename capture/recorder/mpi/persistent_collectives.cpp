#include "capture/recorder/mpi/persistent_collectives.hpp"

#include <cctype>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "capture/recorder/mpi/series.hpp"

namespace tracewind::recorder::mpi {
namespace {

// MPI_Ibcast, for MPI_Bcast_init.
std::string nonblocking_name(std::string_view init) {
  const std::size_t first = init.find('_') + 1;
  std::string operation(init.substr(first, init.rfind('_') - first));
  operation[0] = static_cast<char>(std::tolower(operation[0]));
  return "MPI_I" + operation;
}

OTF2_RegionRef nonblocking_region(const WrappedFunction& init) {
  static std::mutex mutex;
  static auto& regions = *new std::map<const WrappedFunction*, OTF2_RegionRef>;
  const std::lock_guard lock(mutex);
  const auto [region, is_new] = regions.try_emplace(&init);
  if (is_new) {
    region->second = Part::get().define_region(
        Entry("function").text("name", nonblocking_name(init.name)).number("role", init.role));
  }
  return region->second;
}

}  // namespace

PersistentCollective::PersistentCollective(const WrappedFunction& init, OTF2_CommRef over,
                                           const Volume& volume, std::vector<volume::PeerBytes> peer_bytes)
    : region_(nonblocking_region(init)),
      series_(next_series(Request::Collective, over)),
      request_{Request::Collective, 0, over, OTF2_UNDEFINED_COMM, volume},
      peer_bytes_(std::move(peer_bytes)) {}

void PersistentCollective::start(Thread& thread, const MPI_Request* request) {
  thread.write<Record::PersistentStart>(region_);
  for (const auto& [peer, bytes] : peer_bytes_) thread.write<Record::BytesToPeer>(peer, bytes);
  thread.write<Record::CollectiveRequest>(in_series(request_.over, series_),
                                          Requests::get().start(request_, request));
}

}  // namespace tracewind::recorder::mpi

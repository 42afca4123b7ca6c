// Partitioned transfers and persistent collectives pair up in the order in which they were made, whatever the
// order of their starts. So each is a series, numbered from 1 among its like, whose starts meet only each
// other.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

#include "capture/recorder/mpi/requests.hpp"

namespace tracewind::recorder::mpi {

inline std::uint32_t next_series(Request::Kind kind, OTF2_CommRef over, int peer = 0, int tag = 0) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::tuple<Request::Kind, OTF2_CommRef, int, int>, std::uint32_t>;
  const std::lock_guard lock(mutex);
  return ++made[{kind, over, peer, tag}];
}

}  // namespace tracewind::recorder::mpi

// Keeps a growing trace from filling the disk, which the program may need too.
#pragma once

#include <cstdint>

#include "capture/recorder/part.hpp"

namespace tracewind::recorder {

// Whether `count` more bytes may go at `offset` in a spool. If not, the part has failed.
// Tells the user, while the program runs, when the trace is on its way to that point.
bool claim_room(Part& part, std::uint64_t offset, std::uint64_t count);

}  // namespace tracewind::recorder

// How a machine's MPI and transport treat a message, beyond its links. platforms/messaging.py explains each
// field.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace tracewind::replay {

struct Piece {
  int64_t above_bytes;
  double base;
  double per_byte;
};

// A function of a message's size. The first piece holds below its threshold too.
struct BySize {
  std::vector<Piece> pieces;

  double at(int64_t bytes) const {
    const Piece* piece = &pieces.at(0);
    for (const Piece& each : pieces) {
      if (bytes > each.above_bytes) piece = &each;
    }
    return piece->base + (piece->per_byte * static_cast<double>(bytes));
  }

  bool is_zero() const {
    return std::all_of(pieces.begin(), pieces.end(),
                       [](const Piece& each) { return each.base == 0 && each.per_byte == 0; });
  }
};

enum class Delivery : uint8_t { kConcurrent, kInOrder, kInTurns };

struct Messaging {
  int64_t eager_limit_bytes;
  int64_t buffered_limit_bytes;
  bool progresses_only_in_mpi;
  Delivery delivery;
  BySize latency_factor;
  BySize bandwidth_factor;
  BySize send_overhead_s;
  BySize isend_overhead_s;
  BySize receive_overhead_s;
  double extra_latency_s;
  double window_bytes;
  double ack_share;
  std::optional<double> rtt_weight_bytes;
};

}  // namespace tracewind::replay

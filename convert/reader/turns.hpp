// Numbers one rank's sends, or its receives, on each channel. That spares the matching a sort of all
// messages.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "convert/reader/rows.hpp"

namespace tracewind::convert {

class Turns {
 public:
  // Rows come as they complete, which is nearly always the order in which they began.
  void number(MessageRow& row) {
    if (row.rank != rank_) channels_.clear();
    rank_ = row.rank;
    Channel& channel = channels_[{row.peer, row.comm, row.tag}];
    const std::pair began(row.start_ns, row.order);
    if (began < std::exchange(channel.last_began, began)) ranks_out_of_order.insert(rank_);
    row.turn = ++channel.count;
  }

  std::set<int32_t> ranks_out_of_order;  // whose turns are wrong, and must be found by sorting

 private:
  struct Channel {
    int64_t count = 0;
    std::pair<int64_t, int64_t> last_began;
  };

  int32_t rank_ = kNone;
  std::map<std::tuple<int32_t, int64_t, int64_t>, Channel> channels_;
};

}  // namespace tracewind::convert

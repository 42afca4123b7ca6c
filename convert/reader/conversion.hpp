// What the reading of all locations shares.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "convert/reader/call_paths.hpp"
#include "convert/reader/call_stack.hpp"
#include "convert/reader/definitions.hpp"
#include "convert/reader/operations.hpp"
#include "convert/reader/tables.hpp"

namespace tracewind::convert {

constexpr double kLongestRunNs = 1e18;

struct Conversion {
  Conversion(const Definitions& definitions, Tables& tables) : definitions(definitions), tables(tables) {}

  int64_t to_ns(OTF2_TimeStamp ticks) const {
    const auto since_first = static_cast<double>(std::max(ticks, first_ticks) - first_ticks);
    if (since_first * ns_per_tick > kLongestRunNs) throw DamagedArchive("holds a time that is decades away");
    return std::llrint(since_first * ns_per_tick);
  }

  template <class Action>
  void for_each_kind(Action action) {
    action(sends);
    action(receives);
    action(collectives);
    action(rma);
  }

  const Definitions& definitions;
  Tables& tables;
  CallPaths paths{definitions};
  Operations<MessageRow> sends{tables.sends, DescribedBy::kStart};
  Operations<MessageRow> receives{tables.receives, DescribedBy::kCompletion};
  Operations<CollectiveRow> collectives{tables.collectives, DescribedBy::kCompletion};
  Operations<RmaRow> rma{tables.rma, DescribedBy::kStart};

  double ns_per_tick = 1e9 / static_cast<double>(definitions.ticks_per_second);
  OTF2_TimeStamp first_ticks = UINT64_MAX;
  int64_t last_ns = 0;
  int64_t position = 0;
  bool has_openmp = false;       // a team of threads or a task; without one, their records are skipped
  bool has_dependences = false;  // the trace gives the tasks' `depend` lists
  int64_t tasks = 0, syncs = 0, locks = 0;  // so far
  uint64_t events = 0;
  uint64_t rma_requests = 0;
  FailedPolls failed_polls;
  std::vector<std::string> salvaged_files;              // what is wrong with each
  std::map<std::string_view, int64_t> skipped_records;  // by the name of their type
  std::map<std::string, int64_t> oddities;              // by problem code
};

}  // namespace tracewind::convert

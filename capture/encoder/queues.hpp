// Counts one rank's operations in the queues by which MPI pairs them with those of other ranks.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "capture/encoder/operations.hpp"
#include "capture/encoder/plan.hpp"
#include "capture/encoder/spool_reader.hpp"

namespace tracewind::encoder {

class Queues {
 public:
  Queues(const RankPlan& plan, std::uint64_t rank) : plan_(plan), rank_(rank) {}

  // For `count` records like this from before the window.
  void skip(Record record, const Fields& fields, std::uint64_t count);
  // Gives `operation` the next place in each queue of the record.
  void join(Operations& operations, Operation operation, Record record, const Fields& fields);

 private:
  std::vector<Queue> queues_of(Record record, const Fields& fields) const;
  std::uint64_t& length_of(const Queue& queue, Record record);

  const RankPlan& plan_;
  std::uint64_t rank_;
  std::map<std::pair<decltype(Queue::name), bool>, std::uint64_t> lengths_;
};

}  // namespace tracewind::encoder

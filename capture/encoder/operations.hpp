// The operations seen in the ranks' time windows, and whether each was seen whole.
//
// An operation is one rank's part in a message, collective or epoch. The parts meet by their place in a
// queue, and stand or fall together.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace tracewind::encoder {

using Operation = std::uint32_t;

struct Queue {
  enum Kind : std::uint8_t { Messages, Collectives, RmaCollectives, Epochs };

  std::array<std::uint64_t, 5> name;  // kind, team, from, to, tag
  std::uint64_t members;
};

class Operations {
 public:
  static constexpr Operation kWhole = 0;
  static constexpr Operation kCut = 1;

  // A new operation counts as cut until it is finished.
  Operation begin();
  void finish(Operation operation);
  void meet(Operation operation, const Queue& queue, std::uint64_t place);

  // After all ranks: whoever still waits for a partner is cut.
  void close();
  bool is_whole(Operation operation) { return unfinished_[root_of(operation)] == 0; }

 private:
  struct Meeting {
    Operation first;
    std::uint64_t missing;
  };

  Operation root_of(Operation operation);

  // Disjoint sets, whose roots count the unfinished members.
  std::vector<Operation> parents_ = {kWhole, kCut};
  std::vector<std::uint32_t> unfinished_ = {0, 1};
  std::map<std::pair<decltype(Queue::name), std::uint64_t>, Meeting> meetings_;
};

}  // namespace tracewind::encoder

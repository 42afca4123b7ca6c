#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <unordered_map>

namespace tracewind::replay {

// The flows of one connection drain one after another.
template <class Flow>
class Connections {
 public:
  // Returns whether the flow may drain at once.
  bool join(int64_t connection, Flow flow) {
    const auto [queue, is_new] = waiting_.try_emplace(connection);
    if (!is_new) queue->second.push_back(flow);
    return is_new;
  }

  // The flow that was draining has ended. Returns the one whose turn it is.
  std::optional<Flow> leave(int64_t connection) {
    const auto queue = waiting_.find(connection);
    if (queue->second.empty()) {
      waiting_.erase(queue);
      return std::nullopt;
    }
    const Flow next = queue->second.front();
    queue->second.pop_front();
    return next;
  }

 private:
  std::unordered_map<int64_t, std::list<Flow>> waiting_;  // by connection in use
};

}  // namespace tracewind::replay

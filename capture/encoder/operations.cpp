#include "capture/encoder/operations.hpp"

namespace tracewind::encoder {

Operation Operations::begin() {
  unfinished_.push_back(1);
  return parents_.emplace_back(parents_.size());
}

void Operations::finish(Operation operation) {
  if (operation != kCut) --unfinished_[root_of(operation)];
}

void Operations::meet(Operation operation, const Queue& queue, std::uint64_t place) {
  const auto meeting = meetings_.try_emplace({queue.name, place}, Meeting{operation, queue.members}).first;
  const Operation theirs = root_of(meeting->second.first);
  if (const Operation own = root_of(operation); own != theirs) {
    parents_[own] = theirs;
    unfinished_[theirs] += unfinished_[own];
  }
  if (--meeting->second.missing == 0) meetings_.erase(meeting);
}

void Operations::close() {
  for (const auto& [place, meeting] : meetings_) ++unfinished_[root_of(meeting.first)];
  meetings_.clear();
}

Operation Operations::root_of(Operation operation) {
  while (parents_[operation] != operation) operation = parents_[operation] = parents_[parents_[operation]];
  return operation;
}

}  // namespace tracewind::encoder

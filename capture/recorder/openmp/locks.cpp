#include "capture/recorder/openmp/locks.hpp"

#include <sched.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "capture/recorder/wall_clock.hpp"

namespace tracewind::recorder::openmp {
namespace {

// A runtime that fails to report a release must not hang the program.
constexpr std::int64_t kHandOverPatienceNs = 1'000'000'000;

// There are many, so that threads at different locks do not meet here.
struct alignas(64) LockShard {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, Lock> locks;
};

LockShard& shard_of(std::uint64_t id) {
  static auto& shards = *new std::array<LockShard, 251>;
  return shards[id % shards.size()];
}

}  // namespace

Lock& Lock::of(std::uint64_t id) {
  static thread_local std::pair<std::uint64_t, Lock*> latest;
  if (latest.second == nullptr || latest.first != id) {
    LockShard& shard = shard_of(id);
    const std::lock_guard guard(shard.mutex);
    latest = {id, &shard.locks[id]};
  }
  return *latest.second;
}

void Lock::renew(std::uint64_t id) {
  LockShard& shard = shard_of(id);
  const std::lock_guard guard(shard.mutex);
  if (const auto old = shard.locks.find(id); old != shard.locks.end()) {
    old->second.turn_ = 0;
    old->second.hand_over();
  }
}

void Lock::take_over() {
  if (is_held_.load(std::memory_order_acquire)) {
    const std::int64_t deadline_ns = wall_ns() + kHandOverPatienceNs;
    while (is_held_.load(std::memory_order_acquire) && wall_ns() < deadline_ns) sched_yield();
  }
  is_held_.store(true, std::memory_order_relaxed);
  is_turn_recorded_ = false;
}

void Lock::count_turn() {
  static std::atomic<std::uint32_t> locks = 0;
  if (turn_++ == 0) number_ = locks++;
  is_turn_recorded_ = true;
}

}  // namespace tracewind::recorder::openmp

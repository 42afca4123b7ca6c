// At a million ranks nearly every event misses the processor's caches, and that is most of a replay's time.
#pragma once

#include <cstddef>

namespace tracewind::replay {

constexpr size_t kCacheLineBytes = 64;

// Starts to load what an event will soon need, so that its misses overlap with the events before it.
inline void prefetch(const void* first, size_t bytes = 1) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes)
    __builtin_prefetch(static_cast<const char*>(first) + offset);
}

}  // namespace tracewind::replay

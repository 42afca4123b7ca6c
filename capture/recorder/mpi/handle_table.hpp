// What the recorder knows about MPI's handles of one kind. Safe from any thread.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

namespace tracewind::recorder::mpi {

// Whether threads may be in MPI at the same time. Set in MPI_Init.
inline bool calls_are_concurrent = false;

inline std::unique_lock<std::mutex> lock_if_concurrent(std::mutex& mutex) {
  return calls_are_concurrent ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

template <class Handle, class Value>
class HandleTable {
 public:
  // Never destroyed, because programs call MPI from their exit handlers.
  static HandleTable& get() {
    static HandleTable& table = *new HandleTable;
    return table;
  }

  void set(Handle handle, const Value& value) {
    const auto lock = lock_if_concurrent(mutex_);
    values_.insert_or_assign(handle, value);
  }

  std::optional<Value> find(Handle handle) {
    const auto lock = lock_if_concurrent(mutex_);
    const auto found = values_.find(handle);
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
  }

  // To be called before MPI frees the handle: from then on, another thread may be given the same one.
  std::optional<Value> take(Handle handle) {
    const auto lock = lock_if_concurrent(mutex_);
    const auto taken = values_.extract(handle);
    return taken ? std::optional(taken.mapped()) : std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Handle, Value> values_;
};

}  // namespace tracewind::recorder::mpi

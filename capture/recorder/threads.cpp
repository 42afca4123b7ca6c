#include "capture/recorder/threads.hpp"

#include <pthread.h>

#include <mutex>
#include <set>
#include <utility>

namespace tracewind::recorder {
namespace {

thread_local Thread* this_thread = nullptr;

class Threads {
 public:
  static Threads& get() {
    static Threads& threads = *new Threads;
    return threads;
  }

  Thread* start() {
    const std::lock_guard lock(mutex_);
    if (!Part::get().active()) return nullptr;
    auto* thread = new Thread(Part::get(), started_++);
    running_.insert(thread);
    pthread_setspecific(exit_hook_, thread);
    return thread;
  }

  void finish() {
    const std::lock_guard lock(mutex_);
    for (Thread* thread : running_) thread->save();
    Part::get().note(Entry("finished"));
    Part::get().stop();
  }

 private:
  // A thread_local's destructor would also run in exit(), before the handlers that call MPI_Finalize.
  Threads() {
    pthread_key_create(&exit_hook_, [](void*) {
      if (Part::get().active()) get().end(std::exchange(this_thread, nullptr));
    });
  }

  void end(Thread* thread) {
    const std::lock_guard lock(mutex_);
    thread->close();
    thread->save();
    running_.erase(thread);
    delete thread;
  }

  std::mutex mutex_;
  std::set<Thread*> running_;
  std::uint32_t started_ = 0;
  pthread_key_t exit_hook_{};
};

[[gnu::noinline]] Thread* start_this_thread() {
  return Part::get().active() ? this_thread = Threads::get().start() : nullptr;
}

}  // namespace

Thread* recordable_thread() {
  Thread* thread = this_thread;
  if (thread == nullptr) return start_this_thread();
  return thread->can_enter_call() ? thread : nullptr;
}

Thread* current_thread() { return this_thread != nullptr ? this_thread : start_this_thread(); }

void finish_recording() { Threads::get().finish(); }

}  // namespace tracewind::recorder

// What the generated wrappers are made of. Each enters its region, makes the real call, and has the function
// that `calls.toml` names write the records.
//
// Arguments are looked at only after MPI has accepted them: a wrong one fails as it does without the
// recorder.
#pragma once

#include <dlfcn.h>
#include <mpi.h>

#include <atomic>
#include <tuple>

#include "capture/recorder/threads.hpp"

namespace tracewind::recorder::mpi {

template <class Function>
struct Signature;

template <class... Parameters>
struct Signature<int(Parameters...)> {
  using Tuple = std::tuple<Parameters...>;
};

// Taking the types from mpi.h makes one table serve every MPI.
template <class Function, std::size_t kIndex>
using Parameter = std::tuple_element_t<kIndex, typename Signature<Function>::Tuple>;

// Fortran bindings call the PMPI names, so the recorder takes those too, and finds MPI's own behind it.
template <class Function>
Function* find_real(std::atomic<Function*>& known, const char* name) {
  if (known.load(std::memory_order_relaxed) == nullptr)
    known = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  return known.load(std::memory_order_relaxed);
}

class CallScope {
 public:
  CallScope(Thread& thread, WrappedFunction& function, const Frame& frame) : thread_(thread) {
    thread_.enter_call(function, frame);
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() { thread_.leave_call(); }

 private:
  Thread& thread_;
};

// The argument at `kIndex`, which counts from the end if it is negative.
template <int kIndex, class... Arguments>
auto argument(Arguments... arguments) {
  return std::get<(kIndex < 0 ? kIndex + static_cast<int>(sizeof...(Arguments)) : kIndex)>(
      std::tuple(arguments...));
}

// For a call that leaves only its Enter and Leave.
template <class... Arguments>
void bare(Thread&, Arguments...) {}

// For a call that communicates in a way that the trace cannot hold.
template <class... Arguments>
void unrecorded(Thread& thread, Arguments...) {
  thread.lose_traffic();
}

}  // namespace tracewind::recorder::mpi

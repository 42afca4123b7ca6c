// What the generated wrappers are made of. Each enters its region, then hands the real function and its
// arguments to the handler that `calls.toml` names.
//
// A handler makes the real call first, and looks at the arguments only if MPI accepted them: a wrong argument
// then fails exactly as it does without the recorder.
#pragma once

#include <mpi.h>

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

class CallScope {
 public:
  CallScope(Thread& thread, WrappedFunction& function, const void* return_address) : thread_(thread) {
    thread_.enter_call(function, return_address);
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() { thread_.leave_call(); }

 private:
  Thread& thread_;
};

template <class... Arguments>
auto first_of(Arguments... arguments) {
  return std::get<0>(std::tuple(arguments...));
}

template <class... Arguments>
auto last_of(Arguments... arguments) {
  return std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
}

// The handler of a call that leaves only its Enter and Leave.
template <class Real, class... Arguments>
int bare(Thread&, Real real, Arguments... arguments) {
  return real(arguments...);
}

}  // namespace tracewind::recorder::mpi

#include "capture/recorder/process_start.hpp"

namespace tracewind::recorder {

const Reading& process_start() {
  static const Reading start = {read_ns(CLOCK_MONOTONIC), read_ns(CLOCK_THREAD_CPUTIME_ID)};
  return start;
}

[[gnu::constructor]] static void note_process_start() { process_start(); }

}  // namespace tracewind::recorder

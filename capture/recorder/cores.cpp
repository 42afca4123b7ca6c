#include "capture/recorder/cores.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace tracewind::recorder {

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) std::memset(&cores, 0xff, sizeof cores);
  return cores;
}

int cores_within_quota(int cores) {
  std::FILE* limit = std::fopen("/sys/fs/cgroup/cpu.max", "re");
  if (limit == nullptr) return cores;
  long quota_us = 0;
  long period_us = 0;
  const bool is_limited = std::fscanf(limit, "%ld %ld", &quota_us, &period_us) == 2 && period_us > 0;
  std::fclose(limit);
  return is_limited ? static_cast<int>(std::clamp<long>(quota_us / period_us, 1, cores)) : cores;
}

}  // namespace tracewind::recorder

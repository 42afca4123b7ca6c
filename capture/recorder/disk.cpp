#include "capture/recorder/disk.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>

namespace tracewind::recorder {
namespace {

constexpr std::uint64_t kMostReservedBytes = std::uint64_t{256} << 20;
// The archive is about four times its spools, and is written while they still exist.
constexpr std::uint64_t kArchiveBytesPerSpoolByte = 4;

void warn_of_growth(Part& part, std::uint64_t archive_bytes, std::uint64_t free_bytes) {
  static std::atomic<bool> warned = false;
  if (warned.exchange(true) || !part.is_first_to("warn-of-growth", "yes")) return;
  std::fprintf(stderr,
               "Warning: the trace needs about %" PRIu64 " MB so far, and its disk has %" PRIu64
               " MB left. Record a part of the run with --window, or capture into a folder with more room.\n",
               archive_bytes / 1'000'000, free_bytes / 1'000'000);
}

}  // namespace

bool claim_room(Part& part, std::uint64_t offset, std::uint64_t count) {
  // Writing past this limit would raise a signal that ends the program.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + count > limit.rlim_cur) {
    part.fail("a file has reached the size limit (ulimit -f)");
    return false;
  }
  struct statvfs disk{};
  if (statvfs(part.folder().c_str(), &disk) != 0 || disk.f_blocks == 0) return true;
  const std::uint64_t free_bytes = disk.f_bavail * disk.f_frsize;
  if (free_bytes < count + std::min<std::uint64_t>(disk.f_blocks * disk.f_frsize / 20, kMostReservedBytes)) {
    part.fail("the disk is nearly full");
    return false;
  }
  if (offset == 0) return true;
  // Every rank is taken to write as much as this one.
  static std::atomic<std::uint64_t> spilled_bytes = 0;
  const std::uint64_t archive_bytes = (spilled_bytes += count) * part.ranks() * kArchiveBytesPerSpoolByte;
  if (archive_bytes > free_bytes / 2) warn_of_growth(part, archive_bytes, free_bytes);
  return true;
}

}  // namespace tracewind::recorder

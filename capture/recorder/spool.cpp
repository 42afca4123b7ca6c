#include "capture/recorder/spool.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/disk.hpp"

namespace tracewind::recorder {
namespace {

std::uint8_t* map_buffer(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* mapping = mmap(nullptr, kSpoolBufferBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return mapping != MAP_FAILED ? static_cast<std::uint8_t*>(mapping) : nullptr;
}

}  // namespace

Spool::Spool(Part& part, std::uint32_t thread)
    : part_(part),
      path_(part.folder() + '/' + std::to_string(thread) + ".spool"),
      unmapped_(kSpoolBufferBytes) {
  // Written out in full, since a store to a hole in a mapped file is fatal on a full disk.
  write_at(0, unmapped_.data(), unmapped_.size());
  if (part_.recording()) buffer_ = map_buffer(path_);
  if (buffer_ != nullptr) {
    unmapped_ = std::vector<std::uint8_t>();
  } else {
    buffer_ = unmapped_.data();
  }
  end_ = records();
}

Spool::~Spool() {
  if (unmapped_.empty()) munmap(buffer_, kSpoolBufferBytes);
}

[[gnu::noinline]] void Spool::spill() {
  const std::int64_t start_ns = wall_ns();
  const std::size_t count = end_ - records();
  write_at(kSpoolBufferBytes + header().spilled_bytes, records(), count);
  header().spilled_bytes += count;
  std::atomic_signal_fence(std::memory_order_release);
  end_ = records();
  if (!unmapped_.empty()) write_at(0, buffer_, sizeof(SpoolHeader));
  append<Record::Spill>(std::max<std::int64_t>(wall_ns() - start_ns, 0));
}

void Spool::save() const {
  if (!unmapped_.empty()) {
    write_at(0, buffer_, kSpoolBufferBytes);
  } else if (const int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC); file >= 0 && close(file) != 0) {
    part_.fail(std::strerror(errno));  // closing is what makes a network file system send the changed pages
  }
}

// The file is open only for the moment, so that a program with many threads keeps its descriptors.
void Spool::write_at(std::uint64_t offset, const std::uint8_t* bytes, std::size_t count) const {
  if (!part_.recording() || !claim_room(part_, offset, count)) return;
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  std::size_t done = 0;
  while (file >= 0 && done < count) {
    const ssize_t written = pwrite(file, bytes + done, count - done, static_cast<off_t>(offset + done));
    if (written > 0) {
      done += written;
    } else if (errno != EINTR) {
      break;
    }
  }
  if (done < count) part_.fail(std::strerror(errno));
  if (file >= 0 && close(file) != 0) part_.fail(std::strerror(errno));
}

}  // namespace tracewind::recorder

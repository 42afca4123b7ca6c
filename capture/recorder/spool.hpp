// Writes one thread's spool. The buffer is a shared mapping of the file, so even SIGKILL loses nothing.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "capture/recorder/part.hpp"
#include "capture/recorder/spool_format.hpp"

namespace tracewind::recorder {

class Spool {
 public:
  Spool(Part& part, std::uint32_t thread);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  template <Record kRecord, class... Values>
  [[gnu::always_inline]] void append(Values... values) {
    static_assert(sizeof...(Values) == field_count(kRecord));
    if (lacks_room(kMaxRecordBytes)) spill();
    std::uint8_t* end = end_;
    *end++ = static_cast<std::uint8_t>(kRecord);
    ((end = put(end, static_cast<std::uint64_t>(values))), ...);
    end_ = end;
  }

  // Makes the records so far part of the file.
  void commit() {
    std::atomic_signal_fence(std::memory_order_release);
    header().committed_bytes = header().spilled_bytes + (end_ - records());
  }

  // Called inside MPI or OpenMP, so that writing to disk does not fall into the program's computation.
  bool spill_if_nearly_full() {
    if (!lacks_room(kSpoolBufferBytes / 16)) return false;
    spill();
    return true;
  }

  // Makes the file whole for other nodes too. Safe from any thread.
  void save() const;

 private:
  static constexpr std::size_t kMaxRecordBytes = 1 + (10 * kMaxFields);

  static bool rarely(bool condition) { return __builtin_expect(static_cast<long>(condition), 0) != 0; }

  static std::uint8_t* put(std::uint8_t* end, std::uint64_t value) {
    for (; rarely(value >= 0x80); value >>= 7) *end++ = value | 0x80;
    *end++ = value;
    return end;
  }

  SpoolHeader& header() const { return *reinterpret_cast<SpoolHeader*>(buffer_); }
  std::uint8_t* records() const { return buffer_ + sizeof(SpoolHeader); }
  bool lacks_room(std::size_t bytes) const { return rarely(end_ > buffer_ + (kSpoolBufferBytes - bytes)); }
  void spill();
  void write_at(std::uint64_t offset, const std::uint8_t* bytes, std::size_t count) const;

  Part& part_;
  std::string path_;
  std::vector<std::uint8_t> unmapped_;  // the buffer, where the file system cannot map files
  std::uint8_t* buffer_ = nullptr;
  std::uint8_t* end_ = nullptr;
};

}  // namespace tracewind::recorder

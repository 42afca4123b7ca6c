// The part of the run that is recorded: all of it, a stretch of time, or what the program's own calls
// enclose.
//
// Each process opens and closes its window alone. Before that it only counts its operations, so that
// `encoder/trimming.cpp` can tell afterwards which of those in the windows belong together.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/spool.hpp"

namespace tracewind::recorder {

enum class Stage : std::uint8_t { Before, Inside, After };

class TimeWindow {
 public:
  static TimeWindow& get() {
    static TimeWindow& window = *new TimeWindow;
    return window;
  }

  bool is_limited() const { return is_limited_; }
  Stage stage() const {
    const std::int64_t now_ns = wall_ns();
    if (now_ns >= end_ns_) return Stage::After;
    return now_ns >= start_ns_ ? Stage::Inside : Stage::Before;
  }

  // The user's times count from the end of MPI_Init, or from the start of a program without MPI.
  void start_counting(std::int64_t from_ns);
  // For tracewind.h. A call is ignored if the user gave times, or if the window has been open before.
  bool open_by_call();
  bool can_close_by_call() const;
  void close();

  // Counts a record from before the window. The counts go to the spool of a thread that finds it open.
  void skip(Spool& spool, Record record, const Fields& fields);
  void write_skipped(Spool& spool);

  // Receives that are posted after the window cannot change the order of those inside.
  void note_late_request(std::uint64_t request);
  bool is_late(std::uint64_t request) const { return request >= first_late_request_; }

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  TimeWindow();

  bool is_limited_ = false;
  bool follows_calls_ = false;
  bool is_counting_ = false;
  std::int64_t start_after_ns_ = kNever;
  std::int64_t end_after_ns_ = kNever;
  std::atomic<std::int64_t> start_ns_ = kNever;
  std::atomic<std::int64_t> end_ns_ = kNever;
  std::atomic<std::uint64_t> first_late_request_ = kNever;

  std::mutex mutex_;
  bool has_opened_ = false;
  std::map<std::array<std::uint64_t, 4>, std::uint64_t> skipped_;
};

}  // namespace tracewind::recorder

#include "capture/recorder/time_window.hpp"

#include <link.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "capture/recorder/modules.hpp"
#include "capture/recorder/process_start.hpp"

namespace tracewind::recorder {
namespace {

// tracewind.h leaves an ELF note in each program that has one of its calls: type 1 for start, 2 for stop.
constexpr unsigned kHasStopCall = 2;

int gather_notes(dl_phdr_info* module, std::size_t, void* found) {
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& segment = module->dlpi_phdr[index];
    if (segment.p_type != PT_NOTE || segment.p_align != 4) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    const auto* notes = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
    for (std::size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + offset);
      const char* name = notes + offset + sizeof note;
      offset += sizeof note + ((note.n_namesz + 3) & ~3U) + ((note.n_descsz + 3) & ~3U);
      if (offset <= segment.p_memsz && note.n_namesz == 10 && std::string_view(name, 9) == "Tracewind") {
        *static_cast<unsigned*>(found) |= note.n_type;
      }
    }
  }
  return 0;
}

}  // namespace

TimeWindow::TimeWindow() {
  if (const char* times = std::getenv("TRACEWIND_WINDOW_NS"); times != nullptr && *times != '\0') {
    is_limited_ = std::sscanf(times, "%" SCNd64 ":%" SCNd64, &start_after_ns_, &end_after_ns_) > 0;
  } else {
    unsigned calls = 0;
    dl_iterate_phdr(gather_notes, &calls);
    is_limited_ = follows_calls_ = calls != 0;
    if (calls == kHasStopCall) start_after_ns_ = 0;
  }
  if (!is_limited_) return;
  if (!is_linked_to_mpi() && has_openmp_runtime()) start_counting(process_start().wall_ns);
  const bool opens_by_call = start_after_ns_ == kNever;
  Part::get().note(Entry("time_window")
                       .json("start_ns", opens_by_call ? "null" : std::to_string(start_after_ns_))
                       .json("end_ns", end_after_ns_ == kNever ? "null" : std::to_string(end_after_ns_))
                       .json("follows_calls", follows_calls_ ? "true" : "false"));
}

void TimeWindow::start_counting(std::int64_t from_ns) {
  if (end_after_ns_ != kNever) end_ns_ = from_ns + end_after_ns_;
  if (start_after_ns_ != kNever) start_ns_ = start_after_ns_ == 0 ? 0 : from_ns + start_after_ns_;
  is_counting_ = true;
}

bool TimeWindow::open_by_call() {
  if (!follows_calls_ || stage() == Stage::After) {
    if (follows_calls_ || !is_limited_) Part::get().warn("window_call_ignored");
    return false;
  }
  if (!is_counting_) start_after_ns_ = 0;  // MPI_Init is never part of a window
  if (!is_counting_ || stage() == Stage::Inside) return false;
  start_ns_ = 0;
  return true;
}

bool TimeWindow::can_close_by_call() const {
  if (!is_limited_) Part::get().warn("window_call_ignored");
  return follows_calls_ && stage() == Stage::Inside;
}

void TimeWindow::close() { end_ns_ = 0; }

void TimeWindow::skip(Spool& spool, Record record, const Fields& fields) {
  std::array<std::uint64_t, 4> queue = {0, 0, 0, static_cast<std::uint64_t>(record)};
  std::copy_n(fields.begin(), order_fields(record), queue.begin());
  std::unique_lock lock(mutex_);
  ++skipped_[queue];
  if (!has_opened_) return;
  lock.unlock();
  write_skipped(spool);  // another thread has opened the window during this call
}

void TimeWindow::write_skipped(Spool& spool) {
  const std::lock_guard lock(mutex_);
  has_opened_ = true;
  for (const auto& [queue, count] : skipped_) {
    spool.append<Record::Skipped>(queue[0], queue[1], queue[2], queue[3], count);
  }
  skipped_.clear();
  spool.commit();
}

void TimeWindow::note_late_request(std::uint64_t request) {
  if (request < first_late_request_) first_late_request_ = request;
}

}  // namespace tracewind::recorder

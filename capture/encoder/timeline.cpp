#include "capture/encoder/timeline.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tracewind::encoder {

void Timeline::add_cpu_time(std::uint64_t cpu_ns, std::uint64_t asleep_ns) {
  next_cpu_ns_ += cpu_ns;
  next_asleep_ns_ += asleep_ns;
}

void Timeline::advance(std::uint64_t time_ns) {
  if (first_ns_ == 0) {
    first_ns_ = time_ns;
    next_asleep_ns_ = 0;
  }
  now_ns_ = std::max(now_ns_, time_ns);
  cpu_ns_ = std::max(cpu_ns_, next_cpu_ns_);
  asleep_ns_ += std::exchange(next_asleep_ns_, 0);
}

void Timeline::advance_unread(std::uint64_t time_ns, bool has_computed) {
  if (time_ns <= now_ns_) return;
  if (has_computed) cpu_ns_ = std::clamp(next_cpu_ns_, cpu_ns_, cpu_ns_ + (time_ns - now_ns_));
  now_ns_ = time_ns;
}

void Timeline::start_at(std::uint64_t time_ns, std::uint64_t cpu_ns) {
  first_ns_ = now_ns_ = time_ns;
  cpu_ns_ = cpu_ns;
}

void Timeline::write_spill(std::uint64_t time_ns) {
  if (spill_ns_ == 0 || time_ns < now_ns_) return;
  now_ns_ = time_ns - std::min(std::exchange(spill_ns_, 0), time_ns - now_ns_);
  if (first_ns_ == 0) first_ns_ = now_ns_;
  write(OTF2_EvtWriter_BufferFlush, time_ns);
}

void Timeline::attach_cpu_time() {
  if (!has_cpu_clock_) return;
  OTF2_AttributeList_AddUint64(attributes_, CpuNs, cpu_ns_);
  if (asleep_ns_ > 0) OTF2_AttributeList_AddUint64(attributes_, AsleepNs, std::exchange(asleep_ns_, 0));
}

void Timeline::write_leave() {
  if (open_regions_.empty())
    throw std::runtime_error("a spool is damaged: it leaves a region that is not open");
  write(OTF2_EvtWriter_Leave, open_regions_.back());
  open_regions_.pop_back();
}

void Timeline::enter(OTF2_RegionRef region) {
  attach_cpu_time();
  write_enter(region);
}

void Timeline::leave() {
  attach_cpu_time();
  write_leave();
}

void Timeline::leave_above(std::size_t depth) {
  while (open_regions_.size() > depth) leave();
}

void Timeline::forget_above(std::size_t depth) {
  open_regions_.resize(std::min(depth, open_regions_.size()));
}

}  // namespace tracewind::encoder

#include "convert/reader/call_stack.hpp"

#include <algorithm>
#include <utility>

namespace tracewind::convert {
namespace {

// A shorter gap between two polls is the loop that makes them, and not computation.
constexpr int64_t kPollingLoopNs = 1'000;

}  // namespace

void CallStack::enter(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now) {
  kNestingLimit.check(calls_.size() + 1);
  const int32_t path = paths_.child(empty() ? kNone : top().path, region, caller);
  const bool is_spinning = std::exchange(poll_failed_, false) && paths_[path].region->is_poll &&
                           now.wall_ns - latest_.wall_ns < kPollingLoopNs;
  if (!is_spinning) end_stretch(path, true, now);
  if (paths_[path].region->is_finalize) finalized_ = true;
  calls_.push_back({region, position_++, path, latest_});
}

void CallStack::leave(const Instant& now) {
  Call call = top();
  calls_.pop_back();
  if (call.waits_for_file && !call.has_records) call.path = paths_.as_file_wait(call.path);
  end_stretch(call.path, false, now);
  CallPath& path = paths_[call.path];
  poll_failed_ = path.region->is_poll && !call.has_records;
  if (path.region->is_init) stretches_.clear();
  ++path.calls;
  if (call.has_records) ++path.calls_with_records;
  tables_.spans.add({call.span, position_++, location_, call.path, static_cast<int32_t>(calls_.size()),
                     call.start.wall_ns, now.wall_ns, call.start.cpu_ns, now.cpu_ns});
}

void CallStack::write_stretches() {
  for (const auto& [key, stretch] : stretches_) tables_.stretches.add(stretch);
}

bool CallStack::holds(OTF2_RegionRef region) const {
  return std::any_of(calls_.rbegin(), calls_.rend(), [&](const Call& call) { return call.region == region; });
}

void CallStack::end_stretch(int32_t path, bool entering, const Instant& now) {
  if (latest_.wall_ns != kNone && !finalized_) {
    const auto side = static_cast<int8_t>(entering);
    StretchRow& total =
        stretches_.try_emplace((2 * int64_t{path}) + side, StretchRow{location_, path, side}).first->second;
    total.wall_ns += now.wall_ns - latest_.wall_ns;
    total.cpu_ns += now.cpu_ns - latest_.cpu_ns;
    total.asleep_ns += now.asleep_ns;
  }
  latest_ = now;
}

}  // namespace tracewind::convert

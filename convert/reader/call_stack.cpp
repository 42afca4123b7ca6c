#include "convert/reader/call_stack.hpp"

#include <algorithm>
#include <utility>

namespace tracewind::convert {
namespace {

// A shorter gap between two polls is taken for the loop that makes them. Other recorders do not say what a
// bare turn costs under them; ours has judged the gaps already, and leaves none.
constexpr int64_t kPollingLoopNs = 1'000;

}  // namespace

void CallStack::enter_path(int32_t path, const Instant& now) {
  kNestingLimit.check(calls_.size() + 1);
  const bool is_spinning = failed_poll_ && failed_poll_->end_position + 1 == position_ &&
                           paths_[path].region->is_poll && now.wall_ns - latest_.wall_ns < kPollingLoopNs;
  if (is_spinning) {
    failed_polls_.folded_ns += now.wall_ns - latest_.wall_ns;
  } else {
    end_stretch(path, true, now);
  }
  if (timed_.from_ns == kNone) timed_.from_ns = now.wall_ns;
  if (paths_[path].region->is_finalize && !std::exchange(finalized_, true)) timed_.until_ns = now.wall_ns;
  latest_span_ = position_++;
  calls_.push_back({paths_[path].region->id, location_, latest_span_, path, latest_});
}

void CallStack::leave(const Instant& now) {
  Call call = top();
  calls_.pop_back();
  const bool is_file_wait = call.waits_for_file && !call.has_records;
  release_failed_poll(is_file_wait);
  if (is_file_wait) call.path = paths_.as_file_wait(call.path);
  end_stretch(call.path, false, now);
  CallPath& path = paths_[call.path];
  if (path.region->is_init) {
    stretches_.clear();
    timed_.from_ns = now.wall_ns;
  }
  latest_span_ = call.span;
  latest_path_ = call.path;
  ++path.calls;
  if (call.has_records) ++path.calls_with_records;
  const SpanRow row{
      call.span,          position_++, location_,         call.path, static_cast<int32_t>(calls_.size()),
      call.start.wall_ns, now.wall_ns, call.start.cpu_ns, now.cpu_ns};
  if (path.region->is_poll && !call.has_records && !is_file_wait) {
    failed_poll_ = row;
  } else {
    tables_.spans.add(row);
  }
}

void CallStack::finish() {
  release_failed_poll(false);
  if (!finalized_) timed_.until_ns = latest_.wall_ns;
  if (followed_ && latest_path_ != kNone && followed_->until_ns > latest_.wall_ns)
    end_stretch(latest_path_, true, {followed_->until_ns, latest_.cpu_ns});
  for (const auto& [key, total] : stretches_) tables_.stretches.add(total);
}

bool CallStack::holds(OTF2_RegionRef region, size_t innermost_calls) const {
  return std::any_of(calls_.rbegin(), calls_.rbegin() + static_cast<ptrdiff_t>(innermost_calls),
                     [&](const Call& call) { return call.region == region; });
}

void CallStack::release_failed_poll(bool polled_a_file) {
  if (!failed_poll_) return;
  SpanRow poll = *failed_poll_;
  failed_poll_.reset();
  if (polled_a_file) {
    stretch(poll.path, false).wall_ns -= poll.end_ns - poll.start_ns;
    poll.path = paths_.as_file_wait(poll.path);
    stretch(poll.path, false).wall_ns += poll.end_ns - poll.start_ns;
  } else {
    failed_polls_.wall_ns += poll.end_ns - poll.start_ns;
  }
  tables_.spans.add(poll);
}

StretchRow& CallStack::stretch(int32_t path, bool entering) {
  const auto side = static_cast<int8_t>(entering);
  return stretches_.try_emplace((2 * int64_t{path}) + side, StretchRow{location_, path, side}).first->second;
}

void CallStack::end_stretch(int32_t path, bool entering, const Instant& now) {
  const int64_t from_ns = followed_ ? std::max(latest_.wall_ns, followed_->from_ns) : latest_.wall_ns;
  const int64_t until_ns = followed_ ? std::min(now.wall_ns, followed_->until_ns) : now.wall_ns;
  if (from_ns != kNone && from_ns <= until_ns && !finalized_) {
    StretchRow& total = stretch(path, entering);
    total.wall_ns += until_ns - from_ns;
    if (latest_.wall_ns != kNone) total.cpu_ns += now.cpu_ns - latest_.cpu_ns;
    total.asleep_ns += now.asleep_ns;
  }
  latest_ = now;
}

}  // namespace tracewind::convert

#include "replay/engine/collectives/part_run.hpp"

#include <utility>

namespace tracewind::replay {

void PartRun::prepare(const Outcome& outcome, int64_t steps) {
  outcome_ = outcome;
  stage_ = Stage::kBeginStep;
  has_exchanged_ = false;
  step_ = 0;
  steps_ = steps;
}

void PartRun::resume() {
  for (bool goes_on = true; goes_on;) {
    switch (stage_) {
      case Stage::kEnterMpi:
        outcome_.merge({exchanger().library.last_entry(rank())});
        [[fallthrough]];
      case Stage::kBeginStep:
        goes_on = begin_step();
        break;
      case Stage::kPost:
        goes_on = post_step();
        break;
      case Stage::kEndStep:
        goes_on = end_step();
    }
  }
}

bool PartRun::begin_step() {
  std::vector<Exchange>& exchanges = exchanger().step;
  for (; step_ < steps_; ++step_) {
    steps_ = write_step(step_, exchanges);
    if (!exchanges.empty()) break;
  }
  if (step_ >= steps_) {
    sides_ = std::vector<Side>();
    request.complete(outcome_);  // last, since its waiter may start it anew
    return false;
  }
  Library& library = exchanger().library;
  if (has_exchanged_ && stage_ != Stage::kEnterMpi && !library.progresses(rank())) {
    stage_ = Stage::kEnterMpi;
    library.resume_on_entry(rank(), *this);
    return false;
  }
  sides_.reserve(exchanges.size());
  for (const Exchange& exchange : exchanges) sides_.push_back(open(exchange));
  has_exchanged_ = true;
  posted_ = 0;
  stage_ = Stage::kPost;
  return true;
}

bool PartRun::post_step() {
  Library& library = exchanger().library;
  for (; posted_ < sides_.size(); ++posted_) {
    Side& side = sides_[posted_];
    if (!side.is_send) {
      library.receive(*side.transfer, outcome_);
      continue;
    }
    if (!std::exchange(side.is_paid, true) && !spend(library.send_overhead_s(*side.transfer, false)))
      return false;
    library.send(*side.transfer, outcome_);
  }
  for (const Side& side : sides_) await(side.request());
  posted_s_ = exchanger().driver.now_s();
  stage_ = Stage::kEndStep;
  return !is_waiting();
}

bool PartRun::end_step() {
  stage_ = Stage::kBeginStep;
  ++step_;
  return spend(exchanger().pairing.close(sides_, 0, posted_s_));
}

bool PartRun::spend(double duration_s) {
  if (duration_s == 0) return true;
  Driver& driver = exchanger().driver;
  driver.resume_at(driver.now_s() + duration_s, *this);
  return false;
}

}  // namespace tracewind::replay

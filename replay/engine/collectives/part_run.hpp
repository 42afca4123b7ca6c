// One rank's part in a collective, as steps of point-to-point transfers. It advances on its own, so its rank
// may compute meanwhile.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/driver.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/pairing.hpp"

namespace tracewind::replay {

// What all parts share.
struct Exchanger {
  Exchanger(Driver& driver, Library& library) : driver(driver), library(library), pairing(library) {}

  Driver& driver;
  Library& library;
  Pairing pairing;
  std::vector<Exchange> step;  // kept to save allocations
};

class PartRun : public Waiter {
 public:
  void resume() final;

  Request request;

 protected:
  // These leave it to complete when it is next resumed, or to run its schedule.
  void prepare_to_finish(const Outcome& outcome) { prepare(outcome, 0); }
  void prepare_to_run(const Arrival& arrival) { prepare({arrival}, 1); }

 private:
  // What it does when it is next resumed.
  enum class Stage : uint8_t { kBeginStep, kEnterMpi, kPost, kEndStep };

  virtual Exchanger& exchanger() const = 0;
  virtual int32_t rank() const = 0;
  // Returns how many steps there are.
  virtual int64_t write_step(int64_t step, std::vector<Exchange>& exchanges) const = 0;
  virtual Side open(const Exchange& exchange) const = 0;

  void prepare(const Outcome& outcome, int64_t steps);
  // These return whether the part can go on at once.
  bool begin_step();
  bool post_step();
  bool end_step();
  bool spend(double duration_s);

  Stage stage_ = Stage::kBeginStep;
  bool has_exchanged_ = false;
  uint32_t posted_ = 0;  // of the step's sides
  int64_t step_ = 0;
  int64_t steps_ = 0;
  double posted_s_ = 0;  // when its last side was
  std::vector<Side> sides_;
};

}  // namespace tracewind::replay

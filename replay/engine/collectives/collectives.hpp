// Runs collectives as point-to-point transfers. A part advances on its own, so its rank may compute
// meanwhile.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "replay/engine/collectives/part_sizes.hpp"
#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/driver.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

class Collectives {
 public:
  Collectives(const Plan& plan, Driver& driver, Library& library);

  void start(int64_t part, const Arrival& arrival) { parts_[part].start(arrival); }
  Request& request(int64_t part) { return parts_[part].request; }

 private:
  class PartRun final : public Waiter {
   public:
    PartRun(Collectives& collectives, int64_t index) : collectives_(collectives), index_(index) {}

    void start(const Arrival& arrival);
    void resume() override;

    Request request;

   private:
    // What it does when it is next resumed.
    enum class Stage : uint8_t { kBeginStep, kEnterMpi, kPost, kEndStep };
    struct Side {
      Transfer* transfer;
      bool is_send;
      bool is_paid = false;  // its overhead
    };

    void meet();
    void extend_schedule();
    // These return whether the part can go on at once.
    bool begin_step();
    bool post_step();
    bool end_step();
    bool spend(double duration_s);
    const Part& part() const { return collectives_.plan_.parts[index_]; }
    const Collective& collective() const { return collectives_.plan_.collectives[part().collective]; }

    Collectives& collectives_;
    int64_t index_;
    std::vector<Exchange> exchanges_;
    size_t next_exchange_ = 0;
    int64_t next_round_ = 0;
    Stage stage_ = Stage::kBeginStep;
    std::vector<Side> step_;
    size_t posted_ = 0;    // of the step's sides
    double posted_s_ = 0;  // when the last one was
  };

  Schedule schedule_of(int64_t part, int64_t first_round) const;
  Transfer& pair_up(int64_t from_part, int64_t to_part, const Exchange& exchange);

  const Plan& plan_;
  Driver& driver_;
  Library& library_;
  PartSizes sizes_;
  std::vector<PartRun> parts_;
  std::deque<Transfer> transfers_;
  // Transfers with one side posted, by their two parts and whether that side is the send; the oldest first.
  std::multimap<std::tuple<int64_t, int64_t, bool>, Transfer*> half_posted_;
  std::unordered_map<int64_t, int32_t> arrivals_;  // at a set-up, by collective
};

}  // namespace tracewind::replay

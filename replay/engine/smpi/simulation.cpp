#include "replay/engine/smpi/simulation.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "replay/engine/smpi/platform_file.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

constexpr const char* kInstance = "tracewind";

class Clockwork final : public compat::Model {
 public:
  Clockwork(std::function<double(double)> next_event_s, std::function<void(double)> advance)
      : Model("tracewind"), next_event_s_(std::move(next_event_s)), advance_(std::move(advance)) {}

  double next_occurring_event(double now_s) override {
    const double next_s = next_event_s_(now_s);
    return next_s == kNever ? -1 : std::max(next_s - now_s, 0.0);
  }

  void update_actions_state(double now_s, double) override {
    check_horizon(now_s);
    advance_(now_s);
  }

 private:
  std::function<double(double)> next_event_s_;
  std::function<void(double)> advance_;
};

compat::s4u::Engine* start_engine(int64_t eager_limit_bytes, Solver solver) {
  const std::string eager_limit = std::to_string(eager_limit_bytes);
  std::vector<std::string> arguments = {
      "tracewind",
      "--log=root.thres:error",
      "--cfg=network/model:CM02",      // the others scale latency and bandwidth by factors of their own
      "--cfg=network/crosstraffic:0",  // TCP's acknowledgements
      "--cfg=network/TCP-gamma:0",     // TCP's window
      "--cfg=" + std::string(compat::kTimingPrecisionKey) + ":1e-12",
      "--cfg=smpi/simulate-computation:0",  // or the time that the replay itself takes leaks into the result
      "--cfg=smpi/async-small-thresh:" + eager_limit,
      "--cfg=smpi/send-is-detached-thresh:" + eager_limit,
      "--cfg=contexts/stack-size:256",  // KiB
  };
  // With SimGrid 3.32's default, lazy update, some flows end sooner than max-min rates allow.
  if (solver == Solver::kSimgrid) arguments.emplace_back("--cfg=network/optim:Full");
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  auto argc = static_cast<int>(arguments.size());
  smpi_init_options();
  return new compat::s4u::Engine(&argc, argv.data());
}

}  // namespace

Simulation::Simulation(int64_t eager_limit_bytes, Solver solver, const std::string& platform_file,
                       compat::Zone::Router router)
    : engine_(start_engine(eager_limit_bytes, solver)) {
  if (!platform_file.empty()) load_platform_file(platform_file);
  zone_ = new compat::Zone("tracewind/ranks", std::move(router));
  zone_->join_the_platform();
}

void Simulation::add_clockwork(std::function<double(double)> next_event_s,
                               std::function<void(double)> advance) {
  engine_->add_model(std::make_shared<Clockwork>(std::move(next_event_s), std::move(advance)));
}

void Simulation::run(int ranks, const std::function<void(int)>& body) {
  SMPI_init();
  SMPI_app_instance_register(kInstance, nullptr, ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const std::string name = std::to_string(rank);
    compat::start_actor(name, zone_->new_host("tracewind/" + name), [rank, &body] {
      smpi_replay_init(kInstance, rank, 0);  // from here on SMPI copies no data
      body(rank);
    });
  }
  engine_->run();
}

void open_platform_file(const std::string& path) {
  const compat::s4u::Engine* engine = start_engine(0, Solver::kFast);
  load_platform_file(path);
  engine->seal_platform();
}

}  // namespace tracewind::replay

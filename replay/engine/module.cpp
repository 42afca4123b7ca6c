// tracewind.replay._engine; _engine.pyi describes it.
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "platforms/topology/border.hpp"
#include "replay/engine/aggregation/streamer.hpp"
#include "replay/engine/collectives/menu.hpp"
#include "replay/engine/interpreter/interpreter.hpp"
#include "replay/engine/network/asked_fabric.hpp"
#include "replay/engine/network/bursts.hpp"
#include "replay/engine/network/max_min.hpp"
#include "replay/engine/skeleton/jitter.hpp"
#include "replay/engine/smpi/platform_file.hpp"
#include "replay/engine/smpi/simulation.hpp"
#include "replay/engine/smpi/smpi_driver.hpp"
#include "store/columns.hpp"

namespace tracewind::replay {
namespace {

namespace nb = nanobind;

BySize by_size_from(nb::handle pieces) {
  BySize function;
  for (const auto& [above_bytes, base, per_byte] :
       nb::cast<std::vector<std::tuple<int64_t, double, double>>>(pieces)) {
    function.pieces.push_back({above_bytes, base, per_byte});
  }
  return function;
}

Delivery delivery_from(const std::string& name) {
  if (name == "concurrent") return Delivery::kConcurrent;
  return name == "in_order" ? Delivery::kInOrder : Delivery::kInTurns;
}

Messaging messaging_from(nb::handle fields) {
  return {nb::cast<int64_t>(fields["eager_limit_bytes"]),
          nb::cast<int64_t>(fields["buffered_limit_bytes"]),
          nb::cast<std::string>(fields["progress"]) == "in_mpi",
          delivery_from(nb::cast<std::string>(fields["delivery"])),
          by_size_from(fields["latency_factor"]),
          by_size_from(fields["bandwidth_factor"]),
          by_size_from(fields["send_overhead_s"]),
          by_size_from(fields["isend_overhead_s"]),
          by_size_from(fields["receive_overhead_s"]),
          nb::cast<double>(fields["extra_latency_s"]),
          nb::cast<double>(fields["window_bytes"]),
          nb::cast<double>(fields["ack_share"]),
          nb::cast<std::optional<double>>(fields["rtt_weight_bytes"])};
}

Plan plan_from(const nb::dict& tables, const nb::dict& settings) {
  return {to_rows<Task>(tables["tasks"]),
          to_rows<Pool>(tables["pools"]),
          to_rows<Sync>(tables["syncs"]),
          to_rows<Holding>(tables["holdings"]),
          to_rows<Op>(tables["ops"]),
          to_rows<Message>(tables["messages"]),
          to_rows<Choice>(tables["choices"]),
          to_rows<Collective>(tables["collectives"]),
          to_rows<Part>(tables["parts"]),
          to_rows<PairSize>(tables["pair_sizes"]),
          to_rows<Relay>(tables["relays"]),
          to_rows<Dependency>(tables["dependencies"]),
          nb::cast<std::vector<int64_t>>(settings["node_of_rank"]),
          messaging_from(settings["messaging"]),
          nb::cast<std::string>(settings["platform_file"])};
}

// It is given by a function that finds its routes, or by its shape.
std::unique_ptr<platforms::Fabric> make_fabric(nb::handle description) {
  if (nb::isinstance<nb::dict>(description)) return platforms::fabric_from(description);
  return std::make_unique<AskedFabric>(nb::cast<AskedFabric::Router>(description));
}

nb::dict tables_of(const Results& results, const platforms::Fabric& fabric) {
  std::vector<platforms::LinkRow> links;
  links.reserve(fabric.links().size());
  for (const platforms::Link& link : fabric.links()) links.emplace_back(link.hop);
  nb::dict tables;
  tables["ops"] = to_columns(results.ops);
  tables["breakdown"] = to_columns(results.breakdown);
  tables["waits"] = to_columns(results.waits);
  tables["stints"] = to_columns(results.stints);
  tables["stalls"] = to_columns(results.stalls);
  tables["flow_delays"] = to_columns(results.flow_delays);
  tables["flows"] = to_columns(results.flows);
  tables["relays"] = to_columns(results.relays);
  tables["flow_links"] = to_columns(results.flow_links);
  tables["links"] = to_columns(links);
  tables["link_loads"] = to_columns(results.links);
  tables["stuck"] = to_columns(results.stuck);
  return tables;
}

Aggregation aggregation_from(nb::handle fields) {
  return {nb::cast<int64_t>(fields["buffer_bytes"]), nb::cast<int64_t>(fields["header_bytes"]),
          nb::cast<double>(fields["flush_s"]), nb::cast<std::vector<int32_t>>(fields["mesh"])};
}

// They share the program's fabric, and so its numbers for the links.
nb::dict burst_tables(nb::handle shipments, const Messaging& messaging, platforms::Fabric& fabric) {
  const TimedBursts timed = time_bursts(to_rows<Shipment>(shipments), messaging, fabric);
  nb::dict tables;
  tables["burst_flows"] = to_columns(timed.results.flows);
  tables["burst_flow_links"] = to_columns(timed.results.flow_links);
  tables["burst_flow_delays"] = to_columns(timed.results.flow_delays);
  tables["burst_loads"] = to_columns(timed.loads);
  return tables;
}

// If nobody reads the progress any more, nobody wants the result.
void print_progress(double share) {
  if (dprintf(STDOUT_FILENO, "%.4f\n", share) < 0) std::_Exit(EXIT_FAILURE);
}

nb::dict simulate(const nb::dict& tables, const nb::dict& settings) {
  const Plan plan = plan_from(tables, settings);
  for (const char* name : {"ops", "tasks", "syncs"}) nb::del(tables[name]);  // the largest, now copied
  const std::unique_ptr<platforms::Fabric> fabric = make_fabric(settings["fabric"]);
  const Solver solver =
      nb::cast<std::string>(settings["solver"]) == "fast" ? Solver::kFast : Solver::kSimgrid;
  Results results;
  Traffic traffic(*fabric, plan, results);
  // Never freed: after a fault its actors are still blocked, and SimGrid aborts if it is taken apart then.
  static Driver* const driver = make_smpi_driver(plan, traffic, solver).release();
  std::optional<Streamer> streamer;
  if (!settings["aggregation"].is_none()) {
    streamer.emplace(aggregation_from(settings["aggregation"]), plan.messaging, plan.node_of_rank.size(),
                     *driver);
  }
  Interpreter(plan, streamer ? *streamer : *driver, traffic, results, print_progress).run();
  nb::dict found;
  if (streamer) found["aggregation"] = to_columns(std::vector{streamer->counts()});
  if (tables.contains("shipments")) found.update(burst_tables(tables["shipments"], plan.messaging, *fabric));
  results.links.resize(fabric->links().size());
  found.update(tables_of(results, *fabric));
  return found;
}

nb::list list_algorithms() {
  nb::list rows;
  for (const Algorithm& each : algorithm_menu())
    rows.append(nb::make_tuple(each.collective, each.name, each.least_radix, each.needs_power_of_two));
  return rows;
}

std::vector<std::string> list_smpi_algorithms(int8_t op) {
  return smpi_algorithms(static_cast<CollectiveOp>(op));
}

struct Draw {
  int64_t amount, visit, subject;

  template <class Visit>
  static void columns(Visit visit) {
    visit("amount", &Draw::amount);
    visit("visit", &Draw::visit);
    visit("subject", &Draw::subject);
  }
};

nb::object jittered(nb::handle columns, double share, uint64_t seed) {
  const Jitter jitter(share, seed);
  std::vector<Draw> draws = to_rows<Draw>(columns);
  for (Draw& draw : draws) draw.amount = jitter.varied(draw.amount, draw.visit, draw.subject);
  return to_columns(draws)["amount"];
}

void bind_solver(nb::module_& module) {
  nb::class_<MaxMinSolver>(module, "MaxMinSolver")
      .def(nb::init<>())
      .def("add_link", &MaxMinSolver::add_link)
      .def("add_flow", &MaxMinSolver::add_flow)
      .def("remove_flow", &MaxMinSolver::remove_flow)
      .def("solve", &MaxMinSolver::solve)
      .def("rate", &MaxMinSolver::rate);
}

}  // namespace
}  // namespace tracewind::replay

NB_MODULE(_engine, module) {
  module.attr("SIMGRID_VERSION") = tracewind::replay::simgrid_version();
  module.def("simulate", tracewind::replay::simulate);
  module.def("algorithms", tracewind::replay::list_algorithms);
  module.def("jittered", tracewind::replay::jittered);
  module.def("open_platform_file", tracewind::replay::open_platform_file);
  module.def("stock_route", tracewind::replay::stock_route);
  module.def("smpi_algorithms", tracewind::replay::list_smpi_algorithms);
  tracewind::replay::bind_solver(module);
}

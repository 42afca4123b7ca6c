// tracewind.analysis._walks; _walks.pyi describes it.
#include "analysis/walks/critical_path.hpp"
#include "analysis/walks/delay_costs.hpp"
#include "analysis/walks/earliest.hpp"
#include "analysis/walks/overlap.hpp"
#include "analysis/walks/phase_overlap.hpp"
#include "store/columns.hpp"

namespace tracewind::analysis {
namespace {

namespace nb = nanobind;

History history_from(const nb::dict& tables) {
  const std::vector<Lane> lanes = to_rows<Lane>(tables["lanes"]);
  const size_t locations = lanes.size();
  return {lanes,
          {to_rows<Edge>(tables["edges"]), locations},
          {to_rows<Wait>(tables["waits"]), locations},
          {to_rows<Stall>(tables["stalls"]), locations}};
}

void bind(nb::module_& module) {
  module.def("earliest", [](const nb::dict& steps, const nb::dict& inputs, const nb::dict& waits) {
    return to_columns(earliest(to_rows<Step>(steps), to_rows<Tie>(inputs), to_rows<Tie>(waits)));
  });
  nb::class_<History>(module, "History")
      .def(nb::new_(&history_from))
      .def("critical_path",
           [](const History& history, int32_t last_location, int64_t start_ns, int64_t end_ns) {
             return to_columns(critical_path(history, last_location, start_ns, end_ns));
           })
      .def("delay_costs",
           [](const History& history, size_t paths) { return to_columns(delay_costs(history, paths)); })
      .def("overlap",
           [](const History& history, const nb::dict& flows, const nb::dict& requests) {
             return to_columns(overlap(history, to_rows<Interval>(flows), to_rows<Interval>(requests)));
           })
      .def("phase_overlap", [](const History& history, const nb::dict& phase_of_path) {
        return to_columns(phase_overlap(history, to_rows<PathPhase>(phase_of_path)));
      });
}

}  // namespace
}  // namespace tracewind::analysis

NB_MODULE(_walks, module) { tracewind::analysis::bind(module); }

// tracewind.analysis._walks; _walks.pyi describes it.
#include <nanobind/stl/vector.h>

#include "analysis/walks/critical_path.hpp"
#include "analysis/walks/delay_costs.hpp"
#include "store/columns.hpp"

namespace tracewind::analysis {
namespace {

namespace nb = nanobind;

History history_from(const nb::dict& tables, const std::vector<int32_t>& main_thread_of) {
  const size_t locations = main_thread_of.size();
  return {main_thread_of,
          {to_rows<Edge>(tables["edges"]), locations},
          {to_rows<Wait>(tables["waits"]), locations},
          {to_rows<Stall>(tables["stalls"]), locations}};
}

void bind(nb::module_& module) {
  nb::class_<History>(module, "History")
      .def(nb::new_(&history_from))
      .def("critical_path",
           [](const History& history, int32_t last_location, int64_t start_ns, int64_t end_ns) {
             return to_columns(critical_path(history, last_location, start_ns, end_ns));
           })
      .def("delay_costs",
           [](const History& history, size_t paths) { return to_columns(delay_costs(history, paths)); });
}

}  // namespace
}  // namespace tracewind::analysis

NB_MODULE(_walks, module) { tracewind::analysis::bind(module); }

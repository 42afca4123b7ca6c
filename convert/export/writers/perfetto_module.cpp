// tracewind.convert.export._perfetto; _perfetto.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include "convert/export/writers/perfetto_trace.hpp"

namespace tracewind::exporting {
namespace {

namespace nb = nanobind;

void make_trace(PerfettoTrace* trace, const nb::callable& write, const std::string& title,
                const std::string& description) {
  new (trace)
      PerfettoTrace([write](const std::string& bytes) { write(nb::bytes(bytes.data(), bytes.size())); },
                    title, description);
}

void bind(nb::module_& module) {
  nb::class_<PerfettoTrace>(module, "Trace")
      .def("__init__", make_trace)
      .def("add_track", &PerfettoTrace::add_track)
      .def("add_counter_track", &PerfettoTrace::add_counter_track)
      .def("add_name", &PerfettoTrace::add_name)
      .def("add_source", &PerfettoTrace::add_source)
      .def("write_events", &PerfettoTrace::write_events);
}

}  // namespace
}  // namespace tracewind::exporting

NB_MODULE(_perfetto, module) { tracewind::exporting::bind(module); }

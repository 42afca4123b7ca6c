// tracewind.convert.export._otf2; _otf2.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "convert/export/writers/otf2_events.hpp"

namespace tracewind::exporting {
namespace {

namespace nb = nanobind;

template <class... Fields>
auto definition(OTF2_ErrorCode (*write)(OTF2_GlobalDefWriter*, Fields...)) {
  return
      [write](const Archive& archive, Fields... fields) { check(write(archive.definitions(), fields...)); };
}

template <class... Fields>
auto setting(OTF2_ErrorCode (*set)(OTF2_Archive*, Fields...)) {
  return [set](const Archive& archive, Fields... fields) { check(set(archive.handle(), fields...)); };
}

void define_group(const Archive& archive, OTF2_GroupRef self, OTF2_StringRef name, OTF2_GroupType type,
                  const std::vector<uint64_t>& members) {
  check(OTF2_GlobalDefWriter_WriteGroup(archive.definitions(), self, name, type, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_NONE, members.size(), members.data()));
}

void define_metric_class(const Archive& archive, OTF2_MetricRef self, OTF2_MetricMemberRef member) {
  check(OTF2_GlobalDefWriter_WriteMetricClass(archive.definitions(), self, 1, &member,
                                              OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU));
}

void bind(nb::module_& module) {
#define DEFINITION(Record) def(#Record, definition(OTF2_GlobalDefWriter_Write##Record))
  nb::class_<Archive>(module, "Archive")
      .def(nb::init<const std::filesystem::path&, uint64_t>())
      .def("close", &Archive::close)
      .def("set_creator", setting(OTF2_Archive_SetCreator))
      .def("set_description", setting(OTF2_Archive_SetDescription))
      .def("set_machine_name", setting(OTF2_Archive_SetMachineName))
      .def("set_property", setting(OTF2_Archive_SetProperty))
      .def("Group", define_group)
      .def("MetricClass", define_metric_class)
      .DEFINITION(Attribute)
      .DEFINITION(ClockProperties)
      .DEFINITION(Comm)
      .DEFINITION(InterComm)
      .DEFINITION(Location)
      .DEFINITION(LocationGroup)
      .DEFINITION(MetricMember)
      .DEFINITION(Paradigm)
      .DEFINITION(Parameter)
      .DEFINITION(Region)
      .DEFINITION(RmaWin)
      .DEFINITION(String)
      .DEFINITION(SystemTreeNode)
      .DEFINITION(SystemTreeNodeDomain);
#undef DEFINITION
  nb::class_<EventWriter>(module, "EventWriter")
      .def(nb::init<const Archive&, std::vector<Call>, nb::iterable, nb::iterable, nb::iterable>(),
           nb::keep_alive<1, 2>())
      .def("write_location", &EventWriter::write_location);
}

}  // namespace
}  // namespace tracewind::exporting

NB_MODULE(_otf2, module) { tracewind::exporting::bind(module); }

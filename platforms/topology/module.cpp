// tracewind.platforms._topology; _topology.pyi describes it.
#include "platforms/topology/border.hpp"

namespace tracewind::platforms {
namespace {

nanobind::dict route(nanobind::handle description, int64_t source, int64_t target) {
  const std::unique_ptr<Fabric> fabric = fabric_from(description);
  const Route route = fabric->route(source, target);
  std::vector<LinkRow> rows;
  rows.reserve(route.links.size());
  for (const LinkId link : route.links) rows.emplace_back(fabric->links()[link].hop);
  return to_columns(rows);
}

}  // namespace
}  // namespace tracewind::platforms

NB_MODULE(_topology, module) { module.def("route", tracewind::platforms::route); }

// tracewind.platforms._topology; _topology.pyi describes it.
#include "platforms/topology/border.hpp"

namespace tracewind::platforms {
namespace {

nanobind::dict route(nanobind::handle description, int64_t source, int64_t target) {
  const std::unique_ptr<Fabric> fabric = fabric_from(description, Numbering::kByFirstUse);
  Route route;
  fabric->route(source, target, 0, route);
  std::vector<UsedLink> rows;
  rows.reserve(route.links.size());
  for (const LinkId link : route.links) rows.push_back(fabric->used_links()[link]);
  return to_columns(rows);
}

}  // namespace
}  // namespace tracewind::platforms

NB_MODULE(_topology, module) { module.def("route", tracewind::platforms::route); }

// How a fabric crosses the border from Python. The replay engine uses this too.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tuple>
#include <utility>

#include "platforms/topology/shaped_fabric.hpp"
#include "store/columns.hpp"

namespace tracewind::platforms {

// `description` is what ShapedNetwork.describe_fabric gives.
inline std::unique_ptr<Fabric> fabric_from(nanobind::handle description, Numbering numbering) {
  using ClassFields = std::tuple<double, double, uint8_t>;
  std::vector<LinkClass> classes;
  for (const auto& [bytes_per_s, latency_s, sharing] :
       nanobind::cast<std::vector<ClassFields>>(description["classes"])) {
    classes.push_back({bytes_per_s, latency_s, static_cast<Sharing>(sharing)});
  }
  return std::make_unique<ShapedFabric>(
      make_topology(nanobind::cast<std::string>(description["kind"]),
                    nanobind::cast<std::vector<int64_t>>(description["sizes"])),
      std::move(classes), static_cast<Routing>(nanobind::cast<uint8_t>(description["routing"])),
      nanobind::cast<uint64_t>(description["seed"]), numbering);
}

}  // namespace tracewind::platforms

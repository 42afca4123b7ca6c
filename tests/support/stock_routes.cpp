// Prints stock SimGrid's route between each two of the hosts node-0, node-1, ...: a line of link names for
// each.
#include <iostream>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

int main(int argc, char** argv) {
  simgrid::s4u::Engine engine(&argc, argv);
  engine.load_platform(argv[1]);
  engine.seal_platform();
  const auto host = [&](size_t node) { return engine.host_by_name("node-" + std::to_string(node)); };
  for (size_t source = 0; source < engine.get_host_count(); ++source) {
    for (size_t target = 0; target < engine.get_host_count(); ++target) {
      std::vector<simgrid::s4u::Link*> links;
      double latency_s = 0;
      host(source)->route_to(host(target), links, &latency_s);
      for (const auto* link : links) std::cout << link->get_name() << '=' << link->get_bandwidth() << ' ';
      std::cout << '\n';
    }
  }
}

tracewind_add_module(replay _engine
  collectives/all_to_all.cpp collectives/collectives.cpp collectives/reductions.cpp collectives/rooted.cpp
  collectives/menu.cpp collectives/part_sizes.cpp collectives/selection.cpp
  interpreter/interpreter.cpp interpreter/ledger.cpp interpreter/relays.cpp
  network/contention.cpp network/flow_network.cpp network/max_min.cpp network/passage.cpp network/traffic.cpp
  smpi/collective_calls.cpp smpi/deputies.cpp smpi/platform_file.cpp
  smpi/simulation.cpp smpi/smpi_driver.cpp smpi/wire.cpp
  library.cpp module.cpp)
target_link_libraries(_engine PRIVATE tracewind_topology PkgConfig::SIMGRID ${CMAKE_DL_LIBS})

tracewind_add_module(replay _engine
  aggregation/streamer.cpp
  batches/batched_network.cpp batches/link_levels.cpp batches/trunks.cpp
  border/inputs.cpp border/outputs.cpp
  collectives/all_to_all.cpp collectives/collectives.cpp collectives/menu.cpp collectives/part_run.cpp
  collectives/part_sizes.cpp collectives/reductions.cpp collectives/rooted.cpp collectives/selection.cpp
  interpreter/cores.cpp interpreter/interpreter.cpp interpreter/ledger.cpp interpreter/relays.cpp
  interpreter/syncs.cpp
  network/bursts.cpp network/busy_links.cpp network/contention.cpp network/exact_network.cpp
  network/max_min.cpp network/network.cpp network/passage.cpp network/traffic.cpp
  skeleton/calls.cpp skeleton/instance.cpp skeleton/partners.cpp skeleton/skeleton_run.cpp
  smpi/collective_calls.cpp smpi/deputies.cpp smpi/platform_file.cpp
  smpi/simulation.cpp smpi/smpi_driver.cpp smpi/wire.cpp
  census.cpp direct_driver.cpp library.cpp module.cpp pairing.cpp)
target_link_libraries(_engine PRIVATE tracewind_topology PkgConfig::SIMGRID ${CMAKE_DL_LIBS})

# Two machines' binaries differ with their compilers, so a sweep compares the sources, which a wheel does not hold.
file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  *.[ch]pp ${PROJECT_SOURCE_DIR}/platforms/topology/*.[ch]pp ${PROJECT_SOURCE_DIR}/store/*.hpp)
set(checksums "")
foreach(source IN LISTS sources)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${source} checksum)
  string(APPEND checksums "${checksum}  ${source}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${source})
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/_engine.sha256 "${checksums}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_engine.sha256 DESTINATION tracewind/replay)

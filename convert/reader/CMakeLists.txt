tracewind_add_module(convert _reader
  archive.cpp call_stack.cpp callbacks.cpp cursor.cpp definitions.cpp events.cpp file_ending.cpp message_events.cpp module.cpp
  raw_definitions.cpp region_events.cpp regions.cpp rma_events.cpp
  openmp/graph.cpp openmp/lineage.cpp openmp/links.cpp openmp/locks.cpp openmp/stints.cpp openmp/survey.cpp
  openmp/thread_events.cpp)
target_link_libraries(_reader PRIVATE PkgConfig::OTF2)

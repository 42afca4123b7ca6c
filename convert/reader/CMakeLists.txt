tracewind_add_module(convert _reader
  archive.cpp call_stack.cpp definitions.cpp events.cpp location_reader.cpp module.cpp raw_definitions.cpp)
target_link_libraries(_reader PRIVATE PkgConfig::OTF2)

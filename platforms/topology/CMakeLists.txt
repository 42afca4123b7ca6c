add_library(tracewind_topology STATIC shaped_fabric.cpp topology.cpp)
target_link_libraries(tracewind_topology PUBLIC tracewind_options)
# A flat hash map, which comes with nanobind.
target_include_directories(tracewind_topology SYSTEM PUBLIC ${NB_DIR}/ext/robin_map/include)

tracewind_add_module(platforms _topology module.cpp)
target_link_libraries(_topology PRIVATE tracewind_topology)

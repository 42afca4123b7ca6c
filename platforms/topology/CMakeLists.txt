add_library(tracewind_topology STATIC fabric.cpp topology.cpp)
target_link_libraries(tracewind_topology PUBLIC tracewind_options)

tracewind_add_module(platforms _topology module.cpp)
target_link_libraries(_topology PRIVATE tracewind_topology)

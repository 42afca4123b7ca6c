tracewind_add_module(analysis _walks critical_path.cpp delay_costs.cpp earliest.cpp excess.cpp module.cpp overlap.cpp phase_overlap.cpp timesheet.cpp)

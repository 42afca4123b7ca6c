// Where a call came from, as a file and an address in it. Names are looked up after the run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "capture/recorder/journal.hpp"

namespace tracewind::recorder {

struct CallSite {
  std::string module;
  std::uintptr_t address;  // as the module's file has it
};

CallSite locate_call_site(const void* return_address);
Entry describe_call_site(const CallSite& site, std::string_view kind = "call_site");

}  // namespace tracewind::recorder

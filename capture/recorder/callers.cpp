#include "capture/recorder/callers.hpp"

#include <unwind.h>

#include <algorithm>
#include <string_view>

#include "capture/recorder/call_site.hpp"
#include "capture/recorder/coarray_runtime.hpp"

namespace tracewind::recorder {
namespace {

#ifdef __x86_64__
constexpr bool kReturnAddressTopsFrame = true;
#else
constexpr bool kReturnAddressTopsFrame = false;
#endif
// A larger frame probably holds an array, whose size may differ next time.
constexpr std::size_t kMaxFixedFrameBytes = 4096;

bool is_binding(std::string_view module) {
  static constexpr std::array<std::string_view, 7> kLibraries = {
      "libmpi_mpifh", "libmpi_usempi", "libmpi_cxx", "libmpichfort", "libmpifort", "libmpichcxx", "libcaf_"};
  const std::string_view file = module.substr(module.rfind('/') + 1);
  return std::any_of(kLibraries.begin(), kLibraries.end(),
                     [=](std::string_view name) { return file.substr(0, name.size()) == name; });
}

std::optional<Frame> unwind_above(const Frame& frame) {
  struct Search {
    const void* stack;
    std::optional<Frame> found;
  } search = {frame.stack, std::nullopt};
  const auto visit = [](_Unwind_Context* context, void* state) {
    auto& search = *static_cast<Search*>(state);
    // NOLINTBEGIN(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    const Frame visited = {reinterpret_cast<void*>(_Unwind_GetIP(context)),
                           reinterpret_cast<void*>(_Unwind_GetCFA(context))};
    // NOLINTEND(performance-no-int-to-ptr)
    if (visited.stack <= search.stack) return _URC_NO_REASON;
    if (visited.return_address != nullptr) search.found = visited;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

}  // namespace

[[gnu::noinline]] OTF2_RegionRef Callers::look_up(const Frame& frame) {
  Place& place = place_at(frame.return_address);
  switch (place.language) {
    case Language::Binding:
      if (const auto above = frame_above(frame, place)) return region_of(*above);
      break;
    case Language::Python:
      return python_.current().value_or(place.region);
    case Language::C:
      recent_[slot_of(frame)] = {frame.return_address, place.region};
  }
  return place.region;
}

Callers::Place& Callers::place_at(const void* return_address) {
  const auto [found, is_new] = places_.try_emplace(return_address);
  Place& place = found->second;
  if (is_new) {
    const CallSite site = locate_call_site(return_address);
    if (is_binding(site.module) || lies_in_coarray_runtime(site)) place.language = Language::Binding;
    if (site.module.find("/mpi4py/") != std::string::npos) place.language = Language::Python;
    place.region = part_.define_region(describe_call_site(site));
  }
  return place;
}

// Unwinding takes microseconds. It is spared when the frame's last known size leads to a known call site.
std::optional<Frame> Callers::frame_above(const Frame& frame, Place& binding) {
  const auto* stack = static_cast<const char*>(frame.stack);
  if (kReturnAddressTopsFrame && binding.frame_bytes > 0 && binding.frame_bytes <= kMaxFixedFrameBytes) {
    const auto* top = reinterpret_cast<const void* const*>(stack + binding.frame_bytes);
    if (places_.count(top[-1]) > 0) return Frame{top[-1], static_cast<const void*>(top)};
  }
  const auto above = unwind_above(frame);
  if (above) binding.frame_bytes = static_cast<const char*>(above->stack) - stack;
  return above;
}

}  // namespace tracewind::recorder

// Finds the place in the program from which an MPI call came, past any language binding in between.
#pragma once

#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "capture/recorder/part.hpp"
#include "capture/recorder/python_callers.hpp"

namespace tracewind::recorder {

// A call in progress: where it returns to, and the caller's stack pointer.
struct Frame {
  const void* return_address;
  const void* stack;
};

// What lies between the program and MPI's C functions: nothing, a compiled binding such as Fortran's, or
// mpi4py.
enum class Language : std::uint8_t { C, Binding, Python };

// One for each thread.
class Callers {
 public:
  explicit Callers(Part& part) : part_(part), python_(part) {}

  OTF2_RegionRef region_of(const Frame& frame) {
    const Recent& recent = recent_[slot_of(frame)];
    return recent.return_address == frame.return_address ? recent.region : look_up(frame);
  }

  Language language_of(const Frame& frame) {
    const bool is_recent = recent_[slot_of(frame)].return_address == frame.return_address;
    return is_recent ? Language::C : place_at(frame.return_address).language;
  }

 private:
  struct Place {
    Language language = Language::C;
    OTF2_RegionRef region = OTF2_UNDEFINED_REGION;
    std::size_t frame_bytes = 0;  // of a binding, once it has been unwound
  };

  struct Recent {
    const void* return_address = nullptr;
    OTF2_RegionRef region = OTF2_UNDEFINED_REGION;
  };

  static constexpr std::size_t kRecentSlots = 256;

  static std::size_t slot_of(const Frame& frame) {
    return reinterpret_cast<std::uintptr_t>(frame.return_address) % kRecentSlots;
  }

  OTF2_RegionRef look_up(const Frame& frame);
  Place& place_at(const void* return_address);
  std::optional<Frame> frame_above(const Frame& frame, Place& binding);

  Part& part_;
  PythonCallers python_;
  std::array<Recent, kRecentSlots> recent_;
  std::unordered_map<const void*, Place> places_;
};

}  // namespace tracewind::recorder

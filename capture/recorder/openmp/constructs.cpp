#include "capture/recorder/openmp/constructs.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "capture/recorder/call_site.hpp"
#include "capture/recorder/part.hpp"

namespace tracewind::recorder::openmp {
namespace {

struct Naming {
  const char* name;
  OTF2_RegionRole role;
};

// In the order of `Construct`. The names are Score-P's, where it has one.
constexpr std::array<Naming, 22> kNamings = {{
    {"", OTF2_REGION_ROLE_FUNCTION},
    {"!$omp parallel", OTF2_REGION_ROLE_PARALLEL},
    {"!$omp barrier", OTF2_REGION_ROLE_BARRIER},
    {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"!$omp create task", OTF2_REGION_ROLE_TASK_CREATE},
    {"!$omp task", OTF2_REGION_ROLE_TASK},
    {"!$omp task", OTF2_REGION_ROLE_TASK_UNTIED},
    {"!$omp taskloop", OTF2_REGION_ROLE_TASK},
    {"!$omp taskloop", OTF2_REGION_ROLE_TASK_UNTIED},
    {"!$omp taskwait", OTF2_REGION_ROLE_TASK_WAIT},
    {"!$omp taskgroup", OTF2_REGION_ROLE_CODE},
    {"!$omp end taskgroup", OTF2_REGION_ROLE_TASK_WAIT},
    {"!$omp critical", OTF2_REGION_ROLE_CRITICAL},
    {"!$omp critical sblock", OTF2_REGION_ROLE_CRITICAL_SBLOCK},
    {"!$omp ordered", OTF2_REGION_ROLE_ORDERED},
    {"!$omp ordered sblock", OTF2_REGION_ROLE_ORDERED_SBLOCK},
    {"omp_set_lock", OTF2_REGION_ROLE_WRAPPER},
    {"omp_test_lock", OTF2_REGION_ROLE_WRAPPER},
    {"omp_unset_lock", OTF2_REGION_ROLE_WRAPPER},
    {"omp_set_nest_lock", OTF2_REGION_ROLE_WRAPPER},
    {"omp_test_nest_lock", OTF2_REGION_ROLE_WRAPPER},
    {"omp_unset_nest_lock", OTF2_REGION_ROLE_WRAPPER},
}};

Entry describe_construct(Construct construct, const void* place) {
  if (construct == Construct::Caller) return describe_call_site(locate_call_site(place));
  const auto [name, role] = kNamings.at(static_cast<std::size_t>(construct));
  Entry entry =
      place != nullptr ? describe_call_site(locate_call_site(place), "construct") : Entry("construct");
  return entry.text("name", name).number("role", role);
}

}  // namespace

[[gnu::noinline]] OTF2_RegionRef Constructs::look_up(Construct construct, const void* place) {
  static auto& mutex = *new std::mutex;
  static auto& regions = *new std::map<std::pair<Construct, const void*>, OTF2_RegionRef>;
  const std::lock_guard lock(mutex);
  const auto [found, is_new] = regions.try_emplace({construct, place});
  if (is_new) found->second = Part::get().define_region(describe_construct(construct, place));
  return found->second;
}

}  // namespace tracewind::recorder::openmp

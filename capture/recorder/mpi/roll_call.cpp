#include "capture/recorder/mpi/roll_call.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/part.hpp"

namespace tracewind::recorder::mpi {
namespace {

constexpr std::int64_t kPatienceNs = 10'000'000'000;
constexpr useconds_t kPauseUs = 20'000;
constexpr const char* kAllPresent = "all-present";

std::string roll_folder() { return Part::get().job_folder() + "/roll"; }

int count_signatures() {
  DIR* folder = opendir(roll_folder().c_str());
  if (folder == nullptr) return 0;
  int count = 0;
  while (const dirent* entry = readdir(folder)) count += entry->d_name[0] != '.' ? 1 : 0;
  closedir(folder);
  return count;
}

}  // namespace

bool sign_roll() {
  mkdir(roll_folder().c_str(), 0777);
  std::string signature = roll_folder() + "/XXXXXX";
  const int file = mkstemp(signature.data());
  if (file >= 0) close(file);
  return file >= 0;
}

bool everyone_signed(int ranks) {
  const Part& part = Part::get();
  for (const std::int64_t deadline_ns = wall_ns() + kPatienceNs;; usleep(kPauseUs)) {
    if (const auto answer = part.answer_to(kAllPresent)) return *answer == "yes";
    const int present = count_signatures();
    if (present < ranks && wall_ns() < deadline_ns) continue;
    if (!part.is_first_to(kAllPresent, present >= ranks ? "yes" : "no")) continue;
    if (present < ranks) {
      std::fprintf(stderr,
                   "Warning: only %d of %d ranks have Tracewind's recorder and see its output folder. "
                   "The program runs on unrecorded.\n",
                   present, ranks);
    }
    return present >= ranks;
  }
}

}  // namespace tracewind::recorder::mpi

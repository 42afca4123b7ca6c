#include "replay/engine/smpi/platform_file.hpp"

#include <dlfcn.h>
#include <sys/time.h>
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "replay/engine/smpi/compat.hpp"

namespace tracewind::replay {
namespace {

constexpr time_t kMostCpuSecondsForARoute = 5;

// What SimGrid is being asked, if anything.
struct Question {
  const int* line = nullptr;
  int64_t source = -1;
  int64_t target = -1;
} question;

[[noreturn]] void reject() {
  if (question.line != nullptr) {
    dprintf(STDERR_FILENO, "\nline %d\n", *question.line);
  } else {
    dprintf(STDERR_FILENO, "\nroute %" PRId64 " %" PRId64 "\n", question.source, question.target);
  }
  std::_Exit(kRejectedStatus);
}

void on_fatal_signal(int number) {
  if (question.line != nullptr || question.source >= 0) reject();
  std::raise(number);
}

void catch_fatal_signals() {
  struct sigaction action = {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGABRT, SIGSEGV, SIGFPE, SIGVTALRM}) sigaction(number, &action, nullptr);
}

// Zero lifts the limit.
void limit_cpu_time(time_t seconds) {
  const itimerval timer{{0, 0}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

template <class Work>
void ask(const Question& asked, Work work) {
  question = asked;
  try {
    work();
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
    reject();
  }
  question = {};
}

// Most of SimGrid's complaints give no line, but its parser keeps count in a variable that no header
// declares.
const int* parser_line() {
  static const int kUnknown = 0;
  const void* line = dlsym(RTLD_DEFAULT, compat::kParserLineSymbol);
  return line != nullptr ? static_cast<const int*>(line) : &kUnknown;
}

}  // namespace

void load_platform_file(const std::string& path) {
  catch_fatal_signals();
  ask({parser_line()}, [&] { compat::s4u::Engine::get_instance()->load_platform(path); });
}

std::pair<std::vector<StockLink>, double> stock_route(const StockHost& source, const StockHost& target) {
  using compat::s4u::Host;
  using compat::s4u::Link;
  std::vector<Link*> links;
  double latency_s = 0;
  limit_cpu_time(kMostCpuSecondsForARoute);
  ask({nullptr, source.first, target.first},
      [&] { Host::by_name(source.second)->route_to(Host::by_name(target.second), links, &latency_s); });
  limit_cpu_time(0);
  std::vector<StockLink> described;
  described.reserve(links.size());
  for (const Link* link : links) {
    described.emplace_back(link->get_name(), link->get_bandwidth(), link->get_latency(),
                           link->get_sharing_policy() == Link::SharingPolicy::FATPIPE);
  }
  return {described, latency_s};
}

}  // namespace tracewind::replay

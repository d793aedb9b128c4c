// Uses the C++ interface of profiles and marks. Its argument chooses what it does.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <iostream>
#include <thread>

#include "warpglass/profile.hpp"

namespace {

void spin_for(std::chrono::nanoseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
  }
}

void take_steps(int count) {
  for (int step = 1; step <= count; ++step) {
    WARPGLASS_RANGE("step");
    WARPGLASS_RANGE("inner");
    warpglass::log("number", step);
  }
}

void profile_twice() {
  take_steps(1);
  for (const int steps : {3, 5}) {
    warpglass::Profile profile;
    take_steps(steps);
    const warpglass::Statistics statistics{profile.stop()};
    std::cout << statistics.range("step/inner").count << ' ' << statistics.counter("number").total << '\n';
    take_steps(1);
  }
  warpglass::Profile dropped;
  try {
    warpglass::Profile second;
  } catch (const warpglass::Error& error) {
    std::cout << error.what() << '\n';
  }
}

// Prints the clock from outside each end of a range, and from inside.
void time_a_range() {
  const auto print_time = [] { std::cout << std::chrono::steady_clock::now().time_since_epoch().count() << '\n'; };
  print_time();
  warpglass::Range range{"timed"};
  print_time();
  spin_for(std::chrono::milliseconds{50});
  print_time();
  range.end();
  print_time();
}

void make_ranges(const char* name, int count) {
  for (const warpglass::Name kept = name; count > 0; --count) warpglass::Range{kept}.end();
}

void end_in_every_way() {
  make_ranges("main", 1000);
  for (int count = 0; count < 100; ++count) std::thread{make_ranges, "thread", 10}.join();
  std::thread{[range = warpglass::Range{"handed over"}]() mutable { range.end(); }}.join();
  for (const bool is_sudden : {false, true}) {
    if (fork() == 0) {
      std::thread{[] {
        pthread_cancel(pthread_self());
        make_ranges("cancelled", 1);
      }}.join();
      make_ranges("child", 1000);
      std::atexit([] { make_ranges("at exit", 7); });
      is_sudden ? _exit(0) : std::exit(0);
    }
    wait(nullptr);
  }
  const warpglass::Range open{"open"};
  make_ranges("last", 50'000);
  raise(SIGKILL);
}

}  // namespace

int main(int, char** words) try {
  const std::string chosen = words[1];
  if (chosen == "twice") profile_twice();
  if (chosen == "timed") time_a_range();
  if (chosen == "endings") end_in_every_way();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

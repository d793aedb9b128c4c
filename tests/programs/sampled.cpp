// Stays in a known place, for the tests of the stack sampler, which find each line by the comment that ends it.

#include <alloca.h>
#include <dlfcn.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <thread>

namespace loader {

volatile bool going = true;
volatile unsigned total = 0;

void announce() {
  std::printf("%d\n", gettid());
  std::fflush(stdout);
}

[[gnu::always_inline]] inline void mix() {
  while (going) total = total * 3 + 1;  // mix
}

[[gnu::noinline]] void compute(int /*batch*/) {
  mix();  // compute
  total = 0;
}

[[gnu::noinline]] void read_clock() {
  while (going) total = static_cast<unsigned>(std::chrono::steady_clock::now().time_since_epoch().count());  // clock
}

[[gnu::noinline]] void leave_frames(int depth) {
  if (depth > 0) leave_frames(depth - 1);
  total = 0;
}

// Its array covers what `leave_frames` left behind, and is larger than the copy of a stack.
[[gnu::noinline]] void nap() {
  std::array<volatile unsigned char, 40'000> untouched;
  untouched[0] = 0;
  while (going) std::this_thread::sleep_for(std::chrono::milliseconds{3});  // nap
  total = untouched[0];
}

[[gnu::noinline]] void pause_with_alloca(std::size_t size) {
  auto* bytes = static_cast<volatile char*>(alloca(size));
  for (std::size_t at = 0; at < size; ++at) bytes[at] = 0;
  while (going) pause();  // alloca
}

// Ends the program if anything interrupts a call that is never restarted.
[[gnu::noinline]] void poll_for_ever() {
  const int poller = epoll_create1(0);
  epoll_event event{};
  while (epoll_wait(poller, &event, 1, 2) == 0) total = 0;  // poll
}

void handle(int /*signal*/) {
  nap();  // handle
  total = 0;
}

void work() {
  announce();
  compute(1);  // work
  total = 0;
}

int embed_python(const char* library, const char* script) {
  usleep(100'000);
  void* python = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  if (python == nullptr) return 1;
  reinterpret_cast<void (*)()>(dlsym(python, "Py_Initialize"))();
  return reinterpret_cast<int (*)(const char*)>(dlsym(python, "PyRun_SimpleString"))(script);
}

}  // namespace loader

int main(int /*count*/, char** words) {
  using namespace loader;
  const std::string_view mode = words[1];
  if (mode == "nobody" && setuid(65534) != 0) return 1;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (mode == "embed") return embed_python(words[2], words[3]);
  if (mode == "thread") std::thread{work}.join();  // join
  if (mode == "shielded") prctl(PR_SET_DUMPABLE, 0);
  announce();
  leave_frames(100);
  if (mode == "compute") compute(0);  // main computes
  if (mode == "clock") read_clock();
  if (mode == "alloca") pause_with_alloca(mode.size() * 100);  // main pauses
  if (mode == "poll") poll_for_ever();
  if (mode == "signal" && std::signal(SIGUSR1, handle) != SIG_ERR) std::raise(SIGUSR1);  // main raises
  if (mode == "nap" || mode == "shielded" || mode == "nobody") nap();                    // main naps
  return 1;
}

// A CUDA program for the stand-ins. Its arguments are steps, which README.md lists.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "base/time.hpp"
#include "stand_ins/activity.hpp"
#include "support/xz.hpp"
#include "warpglass/profile.h"

extern "C" int cuInit(unsigned flags);

namespace warpglass::stand_in {
namespace {

using namespace tracer::cupti;
using namespace std::chrono_literals;

std::uint32_t correlation = 0;
std::uint32_t device = 0;
std::string kernel_name = "_Z5scalePfi";

std::uint64_t stamp() { return nanoseconds(wall_now()); }

template <class Record>
void record(const Record& fields) {
  alignas(8) std::array<char, record_size(Kind::concurrent_kernel)> whole{};
  std::memcpy(whole.data(), &fields, sizeof fields);
  stand_in_record(reinterpret_cast<const Kind*>(whole.data()));
}

void use_device(std::uint32_t ordinal) {
  device = ordinal;
  Device described{.kind = Kind::device,
                   .warp_size = 32,
                   .sm_count = 132,
                   .warps_per_sm = 64,
                   .blocks_per_sm = 32,
                   .shared_bytes_per_sm = 233472,
                   .registers_per_sm = 65536,
                   .compute_major = 9,
                   .ordinal = ordinal,
                   .name = "Stand-in GPU",
                   .is_visible = 1};
  described.uuid.back() = static_cast<std::uint8_t>(cuda_gpus().at(ordinal));
  record(described);
  record(Context{.kind = Kind::context, .device = ordinal});
}

constexpr std::uint32_t kLaunchKernel = 211;
constexpr std::uint32_t kDriverLaunchKernel = 307;

void launch(std::uint64_t time, std::uint64_t start, std::uint64_t end) {
  static const auto thread = static_cast<std::uint32_t>(gettid());
  record(Call{Kind::runtime_call, kLaunchKernel, time, time + 200, 0, thread, ++correlation});
  record(Kernel{.kind = Kind::concurrent_kernel,
                .registers = 32,
                .start = start,
                .end = end,
                .device = device,
                .stream = 7,
                .grid = {1024, 1, 1},
                .block = {256, 1, 1},
                .correlation = correlation,
                .name = kernel_name.c_str()});
}

// Kernels of uneven length, each for about half of its period.
void launch_kernels(std::uint64_t count, std::uint64_t per_second) {
  std::minstd_rand jitter;
  const std::uint64_t first = stamp();
  const std::uint64_t period = 1'000'000'000 / per_second;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t time = first + index * period;
    if (const std::uint64_t present = index % 64 == 0 || period > 10'000 ? stamp() : time; time > present) {
      std::this_thread::sleep_for(Duration{time - present});
    }
    const std::uint64_t start = time + 250 + jitter() % (period / 8 + 1);
    launch(time + jitter() % 50, start, start + period * 7 / 16 + jitter() % (period / 8 + 1));
  }
}

// The runtime launches through the driver, and a subscriber hears of both calls.
void launch_and_wait(std::uint64_t count, Duration length) {
  for (; count > 0; --count) {
    stand_in_call_back(Domain::runtime, kLaunchKernel, CallSite::enter);
    stand_in_call_back(Domain::driver, kDriverLaunchKernel, CallSite::enter);
    const std::uint64_t time = stamp();
    stand_in_call_back(Domain::driver, kDriverLaunchKernel, CallSite::exit);
    stand_in_call_back(Domain::runtime, kLaunchKernel, CallSite::exit);
    std::this_thread::sleep_for(length);
    launch(time, time + 250, time + 250 + length.count());
  }
}

void subscribe() {
  Subscriber subscriber = nullptr;
  const Callback ignore = [](void*, Domain, std::uint32_t, const CallbackData*) {};
  std::cout << (cuptiSubscribe(&subscriber, ignore, nullptr) == 0 ? "subscribed" : "refused") << std::endl;
}

void migrate() {
  record(Memory{.kind = Kind::memory,
                .operation = 1,
                .memory_kind = static_cast<std::uint32_t>(MemoryKind::managed),
                .address = 0x1000,
                .bytes = 1 << 21,
                .time = stamp()});
  for (int tries = 0; tries < 100; ++tries) {
    record(Migration{Kind::migration, MigrationKind::to_device, 1 << 16, stamp(), stamp() + 5000});
    std::this_thread::sleep_for(10ms);
  }
}

// Plays the buffers of a recording, with their pointers mended and, unless stale, their times moved to the present.
class Replay {
 public:
  explicit Replay(bool is_stale) : is_stale_(is_stale) {}

  void play(const std::string& path) {
    const std::string bytes = test::unpack_xz(*read_file(path));
    for (std::size_t at = 0; at < bytes.size();) {
      std::array<std::uint32_t, 2> header{};  // type and size
      std::memcpy(header.data(), &bytes[at], sizeof header);
      const std::string_view chunk = std::string_view{bytes}.substr(at + sizeof header, header[1]);
      header[0] == 1 ? keep_text(chunk) : play_buffer(chunk);
      at += sizeof header + chunk.size();
    }
  }

 private:
  void keep_text(std::string_view chunk) {
    const char* address = nullptr;
    std::memcpy(&address, chunk.data(), sizeof address);
    texts_[address] = (new std::string{chunk.substr(sizeof address)})->c_str();  // read until the exit
  }

  void move_to_present(std::uint64_t& time) {
    if (is_stale_ || time == 0) return;
    if (shift_ == 0) shift_ = stamp() - time;
    time += shift_;
  }

  template <class Record>
  void mend(char* bytes) {
    auto& fields = *reinterpret_cast<Record*>(bytes);
    if constexpr (requires { fields.name; }) fields.name = texts_[fields.name];
    if constexpr (requires { fields.time; }) move_to_present(fields.time);
    if constexpr (requires { fields.start; }) {
      move_to_present(fields.start);
      move_to_present(fields.end);
    }
  }

  void play_buffer(std::string_view chunk) {
    std::string buffer{chunk};
    for (char* at = buffer.data(); at < buffer.data() + buffer.size();) {
      const Kind* const kind = reinterpret_cast<const Kind*>(at);
      if (*kind == Kind::concurrent_kernel) mend<Kernel>(at);
      if (*kind == Kind::memcpy || *kind == Kind::memset) mend<Memcpy>(at);
      if (*kind == Kind::runtime_call || *kind == Kind::driver_call) mend<Call>(at);
      if (*kind == Kind::memory) mend<Memory>(at);
      if (*kind == Kind::marker) mend<Marker>(at);
      if (*kind == Kind::device) mend<Device>(at);
      stand_in_record(kind);
      at += record_size(*kind);
    }
  }

  bool is_stale_;
  std::uint64_t shift_ = 0;
  std::map<const char*, const char*> texts_;
};

void fork_and_exit() {
  const pid_t child = fork();
  if (child == 0) std::exit(0);
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) std::abort();
}

void take_cupti_over() {
  cuptiActivityRegisterCallbacks(
      [](std::uint8_t** buffer, std::size_t* size, std::size_t*) { *buffer = new std::uint8_t[*size = 1 << 20]; },
      [](void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {});
}

void launch_without_waiting(Duration length) {
  stand_in_work_until(now() + length);
  launch(stamp(), stamp(), stamp() + length.count());
}

template <class Function, class... Arguments>
void call_library(const char* name, Arguments... arguments) {
  const auto library = SharedLibrary::open(environment_variable("WARPGLASS_LIBRARY").value_or(""));
  Function* function = nullptr;
  if (!library || !library->bind(name, function) || function(arguments...) != WARPGLASS_OK)
    throw std::runtime_error(name);
}

warpglass_profile* own_profile = nullptr;

void start_profile(const std::string& path) {
  const warpglass_profile_options options{.size = sizeof options, .path = path.c_str()};
  call_library<decltype(warpglass_profile_start)>("warpglass_profile_start", &options, &own_profile);
}

void stop_profile() { call_library<decltype(warpglass_profile_stop)>("warpglass_profile_stop", own_profile, nullptr); }

void run(char** word) {
  const auto text = [&] { return std::string{*word++}; };
  const auto number = [&] { return std::stoull(text()); };
  std::uint64_t rate = 100'000;
  const std::map<std::string, std::function<void()>> steps{
      {"device", [&] { use_device(static_cast<std::uint32_t>(number())); }},
      {"name", [&] { kernel_name = text(); }},
      {"rate", [&] { rate = number(); }},
      {"kernels", [&] { launch_kernels(number(), rate); }},
      {"launches", [&] { launch_and_wait(number(), Duration{1'000'000'000 / rate}); }},
      {"subscribe", subscribe},
      {"untimed", [&] { launch(stamp(), 0, 0); }},
      {"endless", [&] { launch(stamp(), stamp(), 0); }},
      {"queued", [&] { launch_without_waiting(std::chrono::milliseconds{number()}); }},
      {"start", [&] { start_profile(text()); }},
      {"stop", stop_profile},
      {"migrate", migrate},
      {"replay", [&] { Replay{false}.play(text()); }},
      {"replay-stale", [&] { Replay{true}.play(text()); }},
      {"profile", take_cupti_over},
      {"say", [&] { std::cout << text() << std::endl; }},
      {"listen", [&] { std::cin.ignore(1024, '\n'); }},
      {"sleep", [&] { std::this_thread::sleep_for(std::chrono::milliseconds{number()}); }},
      {"fork", fork_and_exit},
      {"exec", [&] { execvp(*word, word); }},
      {"signal", [&] { raise(static_cast<int>(number())); }},
      {"exit", [&] { std::exit(static_cast<int>(number())); }},
      {"_exit", [&] { _exit(static_cast<int>(number())); }}};
  while (*word) steps.at(text())();
}

}  // namespace
}  // namespace warpglass::stand_in

int main(int, char** words) try {
  cuInit(0);
  warpglass::stand_in::run(words + 1);
} catch (const std::exception& error) {
  std::cerr << "bad step: " << error.what() << '\n';
  return 2;
}

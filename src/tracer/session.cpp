#include "tracer/session.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/decimal.hpp"
#include "base/proc.hpp"
#include "wire/channel.hpp"

namespace warpglass::tracer {
namespace {

constexpr Duration kFlushInterval = std::chrono::milliseconds{16};
// If a flush is stuck in the driver, the program still exits.
constexpr Duration kPatienceAtExit = std::chrono::seconds{2};

std::atomic<unsigned> forks = 0;
std::atomic<Session*> connected = nullptr;

std::optional<std::int64_t> number_in_environment(const char* name) {
  return parse_integer(environment_variable(name).value_or(""));
}

wire::Hello describe_process() {
  wire::Hello hello;
  hello.start_ticks = process_times(getpid()).value_or(ProcessTimes{}).start_ticks;
  wire::set_text(hello.command, shell_command(process_arguments(getpid())));
  for (const char* variable : {"SLURM_PROCID", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "RANK"}) {
    hello.rank = number_in_environment(variable).value_or(hello.rank);
  }
  return hello;
}

ino_t inode_of(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// The program's signals must go to its own threads.
template <class Body>
void start_thread_without_signals(Body body) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer{&previous};
  std::thread{std::move(body)}.detach();
}

}  // namespace

unsigned fork_depth() noexcept { return forks.load(std::memory_order_relaxed); }

std::uint32_t thread_id() noexcept {
  thread_local std::pair<unsigned, pid_t> cached{};
  if (cached.second == 0 || cached.first != fork_depth()) cached = {fork_depth(), gettid()};
  return cached.second;
}

Session::Session(wire::RingMemory ring, FileDescriptor socket)
    : producer_(std::move(ring)), socket_(socket.release()), socket_inode_(inode_of(socket_)), pid_(getpid()) {}

Session* Session::connect() {
  const auto address = environment_variable(wire::kAddressVariable);
  if (!address) return nullptr;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    Session* const parents = connected.exchange(nullptr);
    if (!parents) return;
    parents->is_live_ = false;
    // Held open here, it would hide the parent's exit from the recorder.
    if (parents->owns_socket()) close(parents->socket_);
  });

  wire::Hello hello = describe_process();
  auto ring = wire::RingMemory::create(number_in_environment(wire::kRingBytesVariable).value_or(wire::kUsualRing));
  if (!ring) wire::set_text(hello.failure, ring.error().message);
  auto socket = wire::connect_to_recorder(*address, hello, ring ? ring->take_file() : FileDescriptor{});
  if (!ring || !socket) return nullptr;
  return connected = new Session{std::move(*ring), std::move(*socket)};
}

Session* Session::current() noexcept {
  try {
    Session* const session = per_process(connect);
    return session && session->is_live() ? session : nullptr;
  } catch (...) {
    return nullptr;
  }
}

void Session::announce(std::string_view method, std::string_view library) {
  producer_.batch().essential(wire::Started{nanoseconds(now())}, wire::join_texts({method, library}));
}

void Session::report_trouble(const Error& error) {
  producer_.batch().essential(wire::Trouble{nanoseconds(now())}, wire::join_texts({error.message, error.fix}));
}

void Session::give_up() noexcept {
  if (!is_live_.exchange(false) || getpid() != pid_) return;
  producer_.batch().essential(wire::Trouble{nanoseconds(now())}, "the tracer ran out of memory or threads");
}

// A program that closes all descriptors may have reused our number for a file of its own.
bool Session::owns_socket() const { return inode_of(socket_) == socket_inode_; }

void Session::adopt(BufferingTracer& tracer) {
  const std::scoped_lock lock{tracers_mutex_};
  tracers_.push_back(&tracer);
  ++producer_.state().unflushed_tracers;
  const auto at_exit = [](int, void* argument) {
    const std::unique_ptr<Adopted> adopted{static_cast<Adopted*>(argument)};
    adopted->session->guard([&] { adopted->session->flush_at_exit(*adopted->tracer); });
  };
  on_exit(at_exit, new Adopted{this, &tracer});
  if (std::exchange(has_thread_, true)) return;
  start_thread_without_signals([this] { guard([this] { flush_until_dormant(); }); });
}

void Session::flush_at_exit(BufferingTracer& tracer) {
  // A forked child inherits the handler, and must not call into its parent's driver.
  if (getpid() != pid_) return;
  const std::unique_lock lock{tracers_mutex_, kPatienceAtExit};
  if (!lock || std::erase(tracers_, &tracer) == 0 || !is_live()) return;
  tracer.flush_at_exit();
  --producer_.state().unflushed_tracers;
}

void Session::flush_until_dormant() {
  pthread_setname_np(pthread_self(), "warpglass");
  while (is_live() && owns_socket() && !wire::is_closed(socket_)) {
    std::this_thread::sleep_for(kFlushInterval);
    const std::scoped_lock lock{tracers_mutex_};
    for (BufferingTracer* tracer : tracers_) tracer->flush();
  }
  is_live_ = false;
  const std::scoped_lock lock{tracers_mutex_};
  for (BufferingTracer* tracer : tracers_) tracer->go_dormant();
  tracers_.clear();
}

}  // namespace warpglass::tracer

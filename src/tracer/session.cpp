#include "tracer/session.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace warpglass::tracer {
namespace {

// If a flush is stuck in the driver, the program still exits.
constexpr Duration kPatienceAtExit = std::chrono::seconds{2};

std::atomic<unsigned> forks = 0;
std::atomic<Session*> latest = nullptr;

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
  if (cached.second == 0 || cached.first != fork_depth())
    cached = {fork_depth(), static_cast<pid_t>(syscall(SYS_gettid))};
  return cached.second;
}

Session::Session()
    : pid_(getpid()),
      is_live_(link_.is_of_use()),
      mode_(link_.orders().mode),
      takes_values_(link_.orders().takes_values != 0) {}

Session* Session::open() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    Session* const parents = latest.exchange(nullptr);
    if (!parents) return;
    parents->is_live_ = false;
    parents->link_.close_sockets();
  });
  return latest = new Session;
}

Session* Session::current() noexcept {
  try {
    Session* const session = per_process(open);
    return session->is_live() ? session : nullptr;
  } catch (...) {
    return nullptr;
  }
}

void Session::report_trouble(const Error& error) {
  producer_.batch().standing(wire::Trouble{nanoseconds(now())}, wire::join_texts({error.message, error.fix}));
}

void Session::give_up() noexcept {
  if (!is_live_.exchange(false) || getpid() != pid_) return;
  producer_.batch().essential(wire::Trouble{nanoseconds(now())}, "the tracer ran out of memory or threads");
}

void Session::adopt(BufferingTracer& tracer, std::string_view method, std::string_view library) {
  const std::scoped_lock lock{tracers_mutex_};
  tracer.switch_to(mode_);
  tracers_.push_back(&tracer);
  producer_.set_unflushed_tracers(tracers_.size());
  producer_.batch().standing(wire::Started{}, wire::join_texts({method, library}));
  producer_.batch().essential(wire::Switched{nanoseconds(now()), mode_});

  const auto at_exit = [](int, void* argument) {
    const std::unique_ptr<Adopted> adopted{static_cast<Adopted*>(argument)};
    adopted->session->guard([&] { adopted->session->flush_at_exit(*adopted->tracer); });
  };
  on_exit(at_exit, new Adopted{this, &tracer});
  listen();
}

void Session::listen() {
  if (has_thread_.load(std::memory_order_relaxed) || has_thread_.exchange(true)) return;
  start_thread_without_signals([this] { guard([this] { serve_recorders(); }); });
}

void Session::flush_at_exit(BufferingTracer& tracer) {
  // A forked child inherits the handler, and must not call into its parent's driver.
  if (getpid() != pid_) return;
  const std::unique_lock lock{tracers_mutex_, kPatienceAtExit};
  if (!lock || std::erase(tracers_, &tracer) == 0 || !is_live() || mode_ == wire::Mode::dormant) return;
  tracer.flush_at_exit();
  producer_.set_unflushed_tracers(tracers_.size());
}

void Session::switch_to(wire::Mode mode) {
  if (mode_.exchange(mode) == mode) return;
  const Time before = now();
  for (BufferingTracer* tracer : tracers_) tracer->switch_to(mode);
  producer_.set_unflushed_tracers(tracers_.size());
  const Time time = mode == wire::Mode::tracing ? now() : before;
  producer_.batch().essential(wire::Switched{.time = nanoseconds(time), .mode = mode, .is_in_mid_run = 1});
}

void Session::serve_recorders() {
  pthread_setname_np(pthread_self(), "warpglass");
  while (is_live() && link_.is_of_use()) {
    link_.listen();
    const wire::Orders& orders = link_.orders();
    takes_values_ = orders.takes_values != 0;
    const std::scoped_lock lock{tracers_mutex_};
    switch_to(orders.mode);
    gate_.obey(orders.hold);
    for (BufferingTracer* tracer : tracers_) {
      tracer->bring_launches_to_gate(gate_.is_shut());
      tracer->flush();
    }
  }
  is_live_ = false;
  const std::scoped_lock lock{tracers_mutex_};
  switch_to(wire::Mode::dormant);
}

}  // namespace warpglass::tracer

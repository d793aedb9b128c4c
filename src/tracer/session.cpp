#include "tracer/session.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <thread>

#include "tracer/quiet_visit.hpp"
#include "tracer/range_flags.hpp"

namespace warpglass::tracer {
namespace {

// If a flush is stuck in the driver, the program still exits.
constexpr Duration kPatienceAtExit = std::chrono::seconds{2};
constexpr Duration kPatienceWithBacklog = std::chrono::seconds{5};
constexpr Duration kBacklogInterval = std::chrono::milliseconds{2};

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

std::uint32_t thread_id() noexcept {
  thread_local std::pair<unsigned, pid_t> cached{};
  if (cached.second == 0 || cached.first != fork_depth())
    cached = {fork_depth(), static_cast<pid_t>(syscall(SYS_gettid))};
  return cached.second;
}

Session::Session()
    : pid_(getpid()),
      life_(link_.is_of_use() ? Life::live : Life::idle),
      mode_(link_.orders().mode),
      takes_values_(link_.orders().takes_values != 0),
      orders_(link_.orders()),
      told_modes_{orders_.mode, wire::Mode::dormant} {}

Session* Session::open() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks_so_far;
    set_range_flags(true);  // so that the first range connects
    Session* const parents = latest.exchange(nullptr);
    if (!parents) return;
    parents->life_ = Life::over;
    parents->link_.close_sockets();
    parents->profile_.close();
  });
  const QuietVisit visit;
  return latest = new Session;
}

Session* Session::of_process() noexcept {
  try {
    return per_process(open);
  } catch (...) {
    return nullptr;
  }
}

Session* Session::current() noexcept {
  Session* const session = of_process();
  return session && session->is_live() ? session : nullptr;
}

Session* Session::for_profiles() noexcept {
  Session* const session = of_process();
  if (!session) return nullptr;
  for (Life life = session->life_; life != Life::over;) {
    if (session->life_.compare_exchange_weak(life, Life::lasting)) return session;
  }
  return nullptr;
}

void Session::wait_at_gate(std::string_view call, std::string_view name) noexcept {
  guard([&] { gate_.wait(call, name, [this] { return is_live() && link_.has_recorder(); }); });
}

void Session::report_trouble(const Error& error) {
  producer_.batch().standing(wire::Trouble{nanoseconds(now())}, wire::join_texts({error.message, error.fix}));
}

void Session::give_up() noexcept {
  if (life_.exchange(Life::over) == Life::over || getpid() != pid_) return;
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
  const QuietVisit visit;
  start_thread_without_signals([this] { guard([this] { serve_recorders(); }); });
}

void Session::flush_at_exit(BufferingTracer& tracer) {
  // A forked child inherits the handler, and must not call into its parent's driver.
  if (getpid() != pid_) return;
  const std::unique_lock lock{tracers_mutex_, kPatienceAtExit};
  if (!lock || std::erase(tracers_, &tracer) == 0 || !is_live() || mode_ == wire::Mode::dormant) return;
  tracer.flush_by_force();
  producer_.set_unflushed_tracers(tracers_.size());
}

void Session::tell_mode(wire::Outlet outlet, wire::Mode mode, Time time) {
  if (std::exchange(told_modes_[static_cast<std::size_t>(outlet)], mode) == mode) return;
  producer_.set_unflushed_tracers(tracers_.size());
  producer_.batch_for(outlet).essential(wire::Switched{.time = nanoseconds(time), .mode = mode, .is_in_mid_run = 1});
}

void Session::obey() {
  using enum wire::Mode;
  const wire::Mode mode = !is_live() ? dormant : is_profiling_ ? tracing : orders_.mode;
  takes_values_ = is_live() && (is_profiling_ || orders_.takes_values != 0);
  const Time before = now();
  if (mode_.exchange(mode) != mode) {
    for (BufferingTracer* tracer : tracers_) tracer->switch_to(mode);
  }
  const Time time = mode == tracing ? now() : before;
  tell_mode(wire::Outlet::recorder, orders_.mode == dormant ? dormant : mode, time);
  tell_mode(wire::Outlet::profile, is_profiling_ ? mode : dormant, time);
  set_range_flags(mode == tracing || orders_.hold.round != 0);
}

void Session::serve_recorders() {
  pthread_setname_np(pthread_self(), "warpglass");
  for (;;) {
    link_.listen(is_profiling_);
    const std::scoped_lock lock{tracers_mutex_};
    if (Life life = Life::live; !link_.is_of_use()) life_.compare_exchange_strong(life, Life::idle);
    orders_ = is_live() ? link_.orders() : wire::Orders{};
    obey();
    gate_.obey(orders_.hold);
    for (BufferingTracer* tracer : tracers_) {
      tracer->bring_launches_to_gate(gate_.is_shut());
      tracer->flush();
    }
    if (is_live()) continue;
    has_thread_ = false;
    return;
  }
}

bool Session::wait_for_backlog() {
  std::map<BufferingTracer*, std::uint64_t> awaited;
  for (const Time deadline = now() + kPatienceWithBacklog;; std::this_thread::sleep_for(kBacklogInterval)) {
    const std::scoped_lock lock{tracers_mutex_};
    bool is_sent = true;
    for (BufferingTracer* tracer : tracers_) {
      const std::uint64_t taken = awaited.try_emplace(tracer, tracer->backlog().taken).first->second;
      tracer->flush();
      is_sent &= tracer->backlog().sent >= taken;
    }
    if (is_sent || now() > deadline) return is_sent;
  }
}

Status Session::start_profile(std::string_view address) {
  wait_for_backlog();
  const std::scoped_lock lock{tracers_mutex_};
  auto socket = connect_producer(producer_, wire::Outlet::profile, address);
  if (!socket) return socket.error();
  profile_.adopt(std::move(*socket));
  is_profiling_ = true;
  obey();
  listen();
  return {};
}

void Session::stop_profile() noexcept {
  guard([this] {
    const bool is_sent = wait_for_backlog();
    const std::scoped_lock lock{tracers_mutex_};
    for (BufferingTracer* tracer : tracers_) {
      if (!is_sent) tracer->flush_by_force();
    }
    // As at an exit. Told of a pause, the recorder would take its last moments for untraced time.
    if (const auto lanes = producer_.lanes_to(wire::Outlet::profile)) lanes->state().unflushed_tracers = 0;
    producer_.detach(wire::Outlet::profile);
    is_profiling_ = false;
    obey();
  });
  is_profiling_ = false;
  profile_.close();
}

}  // namespace warpglass::tracer

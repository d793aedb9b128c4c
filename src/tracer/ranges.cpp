#include "tracer/ranges.hpp"

#include <pthread.h>

#include "tracer/range_flags.hpp"
#include "tracer/session.hpp"
#include "wire/range_sender.hpp"

namespace warpglass::tracer {
namespace {

struct RangeThread {
  explicit RangeThread(Session& owner) : session(owner), sender(owner.producer(), thread_id()) {}

  Session& session;
  unsigned depth = fork_depth();
  wire::RangeSender sender;
};

// A forked child leaves its parent's alone: the memory is not there, and a lock may have been held.
bool is_ours(const RangeThread* thread) { return thread && thread->depth == fork_depth(); }

// Any thread-local variable of a loaded library takes a call, which would be a sixth of a range's time. So a thread
// that finds its slot here free keeps a pointer in it.
struct Shortcut {
  std::atomic<void*> owner = nullptr;
  RangeThread* thread = nullptr;

  bool is_mine() const { return owner.load(std::memory_order_relaxed) == __builtin_thread_pointer(); }
  bool claim() {
    void* nobody = nullptr;
    return is_mine() || (!owner && owner.compare_exchange_strong(nobody, __builtin_thread_pointer()));
  }
};

Shortcut& my_shortcut() {
  constexpr int kSlotBits = 10;
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  static std::array<Shortcut, 1 << kSlotBits> shortcuts;
  return shortcuts[reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer()) * kGoldenRatio >> (64 - kSlotBits)];
}

// Unlike a thread_local with a destructor, a key serves exit handlers and other destructors too.
std::optional<pthread_key_t> make_range_key() noexcept {
  const auto at_thread_exit = [](void* value) {
    if (my_shortcut().is_mine()) my_shortcut().owner = nullptr;
    if (auto* const thread = static_cast<RangeThread*>(value); is_ours(thread)) delete thread;
  };
  pthread_key_t key{};
  return pthread_key_create(&key, at_thread_exit) == 0 ? std::optional{key} : std::nullopt;
}

const std::optional<pthread_key_t> range_key = make_range_key();

RangeThread* new_range_thread() noexcept {
  Session* const session = Session::current();
  if (!session) {
    set_range_flags(false);
    if (Session::current()) set_range_flags(true);  // a profile has just begun
    return nullptr;
  }
  std::unique_ptr<RangeThread> thread;
  session->guard([&] {
    session->listen();
    thread = std::make_unique<RangeThread>(*session);
  });
  if (range_key && pthread_setspecific(*range_key, thread.get()) == 0) return thread.release();
  session->producer().count_dropped(1);
  return nullptr;
}

[[gnu::noinline]] RangeThread* find_range_thread() noexcept {
  auto* thread = range_key ? static_cast<RangeThread*>(pthread_getspecific(*range_key)) : nullptr;
  if (!is_ours(thread)) thread = new_range_thread();
  if (thread && my_shortcut().claim()) my_shortcut().thread = thread;
  return thread;
}

RangeThread* range_thread() noexcept {
  if (const Shortcut& shortcut = my_shortcut(); shortcut.is_mine() && is_ours(shortcut.thread)) [[likely]]
    return shortcut.thread;
  return find_range_thread();
}

}  // namespace

[[gnu::flatten]] std::uint64_t begin_marked_range(const char* name, std::uint32_t number_of_name) noexcept {
  RangeThread* const thread = range_thread();
  if (!thread) return 0;
  Session& session = thread->session;
  if (session.is_held()) [[unlikely]]
    session.wait_at_gate("range", name);
  std::uint64_t range = 0;
  if (session.is_tracing()) session.guard([&] { range = thread->sender.begin({name, number_of_name}); });
  return range;
}

[[gnu::flatten]] void end_marked_range(std::uint64_t range) noexcept {
  if (RangeThread* const thread = range_thread()) thread->session.guard([&] { thread->sender.end(range); });
}

}  // namespace warpglass::tracer

#include "base/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

struct ParallelJob {
  std::size_t tasks;
  std::size_t workers;
  FunctionRef<void(std::size_t, std::size_t)> work;
  std::atomic<std::size_t> next_task = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  // Under the pool's mutex.
  std::size_t joined = 1;
  std::size_t helping = 0;

  void run_as(std::size_t worker) noexcept {
    try {
      for (std::size_t task = next_task++; task < tasks; task = next_task++) work(task, worker);
    } catch (...) {
      next_task = tasks;
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  }
};

class ThreadPool {
 public:
  // Never destroyed, since its threads outlive main. A forked child has none of them, so it gets a pool of its own.
  static ThreadPool& shared() {
    static ThreadPool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; });
      return new ThreadPool;
    }();
    return *pool;
  }

  void run(ParallelJob& job) {
    std::unique_lock lock{mutex_};
    grow_to(job.workers - 1);
    waiting_.push_back(&job);
    lock.unlock();
    has_job_.notify_all();
    job.run_as(0);
    lock.lock();
    std::erase(waiting_, &job);
    has_left_.wait(lock, [&] { return job.helping == 0; });
  }

 private:
  // Signals are for the program's own threads. Where no thread can be started, the caller does all the work.
  void grow_to(std::size_t threads) {
    if (threads_ >= threads) return;
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    try {
      for (; threads_ < threads; ++threads_) std::thread{[this] { help(); }}.detach();
    } catch (const std::system_error&) {
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  [[noreturn]] void help() {
    for (std::unique_lock lock{mutex_};;) {
      has_job_.wait(lock, [this] { return !waiting_.empty(); });
      ParallelJob& job = *waiting_.front();
      const std::size_t worker = job.joined++;
      if (job.joined == job.workers) waiting_.pop_front();
      ++job.helping;
      lock.unlock();
      job.run_as(worker);
      lock.lock();
      if (--job.helping == 0) has_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable has_left_;
  std::deque<ParallelJob*> waiting_;
  std::size_t threads_ = 0;
};

}  // namespace

std::vector<int> allowed_cores() {
  cpu_set_t mask{};
  std::vector<int> cores;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return {0};
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  const auto limit = read_file("/sys/fs/cgroup/cpu.max");
  if (!limit) return cores;
  const auto words = split(trimmed(*limit), ' ');
  const std::int64_t quota = parse_integer(words.front()).value_or(0);
  const std::int64_t period = parse_integer(words.back()).value_or(0);
  if (quota > 0 && period > 0) cores.resize(std::min<std::size_t>(cores.size(), divided_up(quota, period)));
  return cores;
}

std::size_t worker_count(std::size_t tasks, std::size_t wanted) {
  static const std::size_t cores = allowed_cores().size();
  return std::max<std::size_t>(1, std::min(tasks, wanted == 0 ? cores : wanted));
}

void parallel_for(std::size_t tasks, std::size_t workers, FunctionRef<void(std::size_t, std::size_t)> work) {
  ParallelJob job{tasks, std::min(workers, tasks), work};
  if (job.workers > 1) {
    ThreadPool::shared().run(job);
  } else {
    job.run_as(0);
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace warpglass

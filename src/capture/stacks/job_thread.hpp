#pragma once

#include <condition_variable>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "capture/stacks/messages.hpp"

namespace warpglass::stacks {

// The two ends of a thread that takes jobs. Its owner can give up on it, since reading another process or its files can
// block for any time; so the body must own all that it uses.
template <class Job>
class JobThread {
 public:
  // Runs body(thread, outbox) until it returns.
  template <class Body>
  static std::shared_ptr<JobThread> start(const char* name, const std::shared_ptr<Outbox>& outbox, Body body) {
    auto self = std::make_shared<JobThread>();
    std::thread{[self, name, outbox, body] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      pthread_setname_np(pthread_self(), name);
      try {
        body(*self, *outbox);
      } catch (const std::exception& exception) {
        outbox->post(Problem{ProblemKind::notice, 1, std::string{"stack sampling stopped: "} + exception.what()});
      }
      self->change([&] { self->ended_ = true; });
    }}.detach();
    return self;
  }

  void give(Job job) {
    change([&] { jobs_.push_back(std::move(job)); });
  }
  // Lets the body take the jobs that are left, and waits for it to return.
  void stop(Duration patience) {
    change([&] { stopping_ = true; });
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, patience, [&] { return ended_; });
  }

  // For the body: waits for jobs, but not past the time. Empty when it should return.
  std::optional<std::vector<Job>> take(Time until) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, until - now(), [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_ && jobs_.empty()) return std::nullopt;
    return std::exchange(jobs_, {});
  }

 private:
  template <class Change>
  void change(const Change& apply) {
    const std::lock_guard lock{mutex_};
    apply();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> jobs_;
  bool stopping_ = false;
  bool ended_ = false;
};

}  // namespace warpglass::stacks

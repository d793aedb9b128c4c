#include "capture/stacks/sampling_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "capture/stacks/process_sampler.hpp"

namespace warpglass::stacks {
namespace {

// Of a core, at the default rate. One who asks for a higher rate pays in proportion.
constexpr double kBudget = 0.04;
constexpr double kDefaultRateHz = 100;
constexpr double kSlowestPace = 0.05;
constexpr double kWeightOfLatestCost = 0.01;
// Each holds up to three descriptors, and the recorder may have only 1,024.
constexpr std::size_t kMostThreadsInAll = 200;

class SamplingLoop {
 public:
  SamplingLoop(Outbox& outbox, int rate_hz) : sampling_{outbox, rate_hz} {}

  void run(JobThread<Request>& thread) {
    Time due = now();
    while (const auto requests = thread.take(processes_.empty() ? now() + std::chrono::hours{1} : due)) {
      for (const Request& request : *requests) obey(request);
      if (now() < due) continue;
      sample_all();
      due = next_round();
    }
    for (const auto& [id, process] : processes_) process.report_losses();
  }

 private:
  void obey(const Request& request) {
    auto found = processes_.find(request.process);
    if (request.kind == Request::Kind::forget) {
      if (found != processes_.end()) forget(found);
      return;
    }
    if (request.kind == Request::Kind::watch && found == processes_.end() && has_room()) {
      processes_.try_emplace(request.process, sampling_, Target{request.process, request.pid, request.start_ticks});
    } else if (request.kind == Request::Kind::prefer && found != processes_.end() && has_room()) {
      found->second.add_thread(request.tid);
    }
  }

  bool has_room() {
    std::size_t threads = 0;
    for (const auto& [id, process] : processes_) threads += process.thread_count();
    if (threads < kMostThreadsInAll) return true;
    sampling_.outbox.post(Problem{ProblemKind::notice, 1,
                                  fmt::format("no stacks of some threads: at most {} are sampled", kMostThreadsInAll)});
    return false;
  }

  using Processes = std::map<ProcessId, ProcessSampler>;
  Processes::iterator forget(Processes::iterator process) {
    process->second.report_losses();
    return processes_.erase(process);
  }

  void sample_all() {
    const Duration cpu_before = thread_cpu_time();
    for (auto each = processes_.begin(); each != processes_.end();) {
      each = each->second.sample() ? std::next(each) : forget(each);
    }
    round_seconds_ += kWeightOfLatestCost * (seconds(thread_cpu_time() - cpu_before) - round_seconds_);
    const double affordable_seconds = kBudget / std::min<double>(sampling_.rate_hz, kDefaultRateHz);
    pace_ = std::max(affordable_seconds / std::max(round_seconds_, affordable_seconds), kSlowestPace);
  }

  // At a random point of the next period, so that a loop of round length is not always met at the same place.
  Time next_round() {
    const Duration period{static_cast<std::int64_t>(std::nano::den / (sampling_.rate_hz * pace_))};
    period_start_ = std::max(period_start_ + period, now() - period);
    return period_start_ + Duration{random_() % period.count()};
  }

  Sampling sampling_;
  Processes processes_;
  double round_seconds_ = 0;
  double pace_ = 1;  // the share of the rate that the budget allows
  Time period_start_ = now();
  std::mt19937_64 random_;
};

}  // namespace

void sample_processes(JobThread<Request>& thread, Outbox& outbox, int rate_hz) {
  SamplingLoop{outbox, rate_hz}.run(thread);
}

}  // namespace warpglass::stacks

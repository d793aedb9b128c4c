#include "analysis/endings.hpp"

#include <algorithm>
#include <limits>

namespace warpglass {
namespace {

constexpr std::size_t kMostUnfinished = 1 << 14;

}  // namespace

void EndingFold::add_call(const HostCall& call, std::int32_t status) {
  const ProcessId process = catalog_.tracks[call.thread].process;
  Progress& progress = processes_[index_of(process)];
  Thread& thread = threads_[call.thread];
  thread.in_call_until = call.range.end;
  thread.failing = nullptr;
  if (status != 0) return add_failure(call, status);
  for (auto same = failures_.lower_bound({process, call.name, std::numeric_limits<std::int32_t>::min()});
       same != failures_.end() && std::get<0>(same->first) == process && std::get<1>(same->first) == call.name;
       ++same) {
    same->second.succeeded_later = true;
  }
  if (call.role == CallRole::other) return;  // a watchdog goes on polling through a hang
  progress.thread = call.thread;
  progress.last = std::max(progress.last.value_or(call.range.end), call.range.end);
  const bool is_launch = call.role == CallRole::launch || call.role == CallRole::graph_launch;
  if (is_launch && progress.launches.size() < kMostUnfinished) progress.launches.push_back(call);
}

void EndingFold::add_failure(const HostCall& call, std::int32_t status) {
  const std::tuple key{catalog_.tracks[call.thread].process, call.name, status};
  if (failures_.size() == kMostFailures && !failures_.contains(key)) return;
  FailedCall& failure = failures_[key];
  failure.last = call.range.start;
  failure.succeeded_later = false;
  if (failure.count++ == 0) {
    failure.call = catalog_.text(call.name);
    failure.role = call.role;
    failure.status = status;
    failure.first = call.range;
    failure.where = places_.line(call.place);
  }
  Thread& thread = threads_[call.thread];
  thread.failing = &failure;
  if (failure.where || call.range.start - thread.free_at > kNearSample) return;
  failure.where = places_.line(thread.free_place);
  failure.where_is_nearest = true;
}

void EndingFold::add_work(const Span& work, const HostCall* launch) {
  Progress& progress = processes_[index_of(catalog_.tracks[launch ? launch->thread : work.track].process)];
  progress.last = std::max(progress.last.value_or(work.end()), work.end());
  progress.last_work = work.name;
  while (launch && !progress.launches.empty() && progress.launches.front().range.start <= launch->range.start) {
    progress.launches.pop_front();
  }
}

void EndingFold::add_sample(const Event& sample) {
  const PlaceId place = places_.of_stack(sample.stack);
  Thread& thread = threads_[sample.track];
  if (sample.start >= thread.in_call_until) {
    thread.free_place = place;
    thread.free_at = sample.start;
  } else if (thread.failing && is_set(place) && (!thread.failing->where || thread.failing->where_is_nearest)) {
    thread.failing->where = places_.line(place);
    thread.failing->where_is_nearest = false;
  }
  if (!is_set(thread.latest.stack) || place != thread.place) thread.in_place_since = sample.start;
  thread.latest = sample;
  thread.place = place;
}

ProcessEnding EndingFold::ending_of(const Process& process, const Progress& progress) {
  ProcessEnding ending{.process = process,
                       .last_progress = progress.last,
                       .unfinished_launches = std::ssize(progress.launches),
                       .last_finished = std::string(catalog_.text(progress.last_work))};
  if (!progress.launches.empty()) {
    ending.first_unfinished = catalog_.text(progress.launches.front().name);
    ending.unfinished_at = places_.line(progress.launches.front().place);
  }
  const auto found = threads_.find(progress.thread);
  if (found == threads_.end() || !is_set(found->second.latest.stack)) return ending;
  const Thread& thread = found->second;
  ending.stack = frames_of(catalog_, thread.latest.stack);
  ending.where = places_.line(thread.place);
  ending.state = catalog_.text(thread.latest.name);
  ending.in_that_place = thread.latest.start - thread.in_place_since;
  ending.last_sample = thread.latest.start;
  return ending;
}

Endings EndingFold::finish() {
  Endings endings;
  for (const auto& entry : failures_) endings.failed_calls.push_back(entry.second);
  std::stable_sort(endings.failed_calls.begin(), endings.failed_calls.end(),
                   [](const FailedCall& a, const FailedCall& b) { return a.first.start < b.first.start; });
  for (const Process& process : catalog_.processes) {
    const Progress& progress = processes_[index_of(catalog_.processes.id_of(process))];
    if (is_set(progress.thread)) endings.processes.push_back(ending_of(process, progress));
  }
  return endings;
}

}  // namespace warpglass

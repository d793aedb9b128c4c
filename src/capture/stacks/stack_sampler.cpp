#include "capture/stacks/stack_sampler.hpp"

#include <algorithm>
#include <set>

#include "capture/stacks/native/naming.hpp"
#include "capture/stacks/sampling_loop.hpp"
#include "capture/stacks/stack_writer.hpp"

namespace warpglass {
namespace {

using stacks::JobThread;
using stacks::Request;

constexpr Duration kPatience = std::chrono::milliseconds{500};

// Long enough for the slowest pace that the budget may set.
Duration longest_pause(int rate_hz) {
  constexpr int kPeriods = 50;
  return std::max(Duration{std::chrono::seconds{kPeriods}} / rate_hz, kPatience);
}

}  // namespace

struct StackSampler::Parts {
  Parts(Sink& sink, int rate_hz, stacks::StackWriter::TrackOf track_of)
      : catalog(sink.catalog()),
        naming(JobThread<stacks::Site>::start("stack names", outbox, &stacks::name_sites)),
        sampling(JobThread<Request>::start(
            "stack samples", outbox,
            [rate_hz](auto& thread, stacks::Outbox& box) { sample_processes(thread, box, rate_hz); })),
        writer(sink, longest_pause(rate_hz), std::move(track_of), [this](const auto& site) { naming->give(site); }) {}

  struct Watched {
    bool is_paused = true;
    std::set<std::int64_t> threads;
  };

  void resume(ProcessId process, Watched& entry) {
    entry.is_paused = false;
    const Process& row = catalog.processes[process];
    sampling->give({Request::Kind::watch, process, row.pid, row.start_ticks});
    for (const std::int64_t tid : entry.threads) prefer(process, tid);
  }
  void prefer(ProcessId process, std::int64_t tid) const {
    sampling->give({.kind = Request::Kind::prefer, .process = process, .tid = tid});
  }

  const Catalog& catalog;
  std::map<ProcessId, Watched> watched;
  std::shared_ptr<stacks::Outbox> outbox = std::make_shared<stacks::Outbox>();
  std::shared_ptr<JobThread<stacks::Site>> naming;
  std::shared_ptr<JobThread<Request>> sampling;
  stacks::StackWriter writer;
};

StackSampler::StackSampler(Sink& sink, StackOptions options, std::function<TrackId(ProcessId, std::int64_t)> track_of)
    : starts_paused_(options.starts_paused) {
  if (options.rate_hz <= 0) return;
  parts_ = std::make_unique<Parts>(sink, std::min(options.rate_hz, kFastestStackRateHz), std::move(track_of));
}

StackSampler::~StackSampler() {
  if (!parts_) return;
  parts_->sampling->stop({});
  parts_->naming->stop({});
}

void StackSampler::watch_process(ProcessId process) {
  if (!parts_) return;
  const auto [entry, is_new] = parts_->watched.try_emplace(process);
  if (is_new ? !starts_paused_ : !entry->second.is_paused) parts_->resume(process, entry->second);
}

void StackSampler::prefer_thread(ProcessId process, std::int64_t tid) {
  if (!parts_ || !parts_->watched.contains(process)) return;
  Parts::Watched& entry = parts_->watched.at(process);
  entry.threads.insert(tid);
  if (!entry.is_paused) parts_->prefer(process, tid);
}

void StackSampler::forget_process(ProcessId process) {
  if (parts_ && parts_->watched.erase(process) > 0) parts_->sampling->give({Request::Kind::forget, process});
}

void StackSampler::sample_only(FunctionRef<bool(ProcessId)> is_wanted) {
  if (!parts_) return;
  for (auto& [process, entry] : parts_->watched) {
    if (!is_wanted(process)) {
      if (!std::exchange(entry.is_paused, true)) parts_->sampling->give({Request::Kind::forget, process});
    } else if (entry.is_paused) {
      parts_->resume(process, entry);
    }
  }
}

void StackSampler::drain() {
  if (parts_) parts_->writer.write(parts_->outbox->take());
}

void StackSampler::finish() {
  if (!parts_) return;
  parts_->sampling->stop(kPatience);
  drain();
  parts_->naming->stop(kPatience);
  drain();
  parts_->writer.finish();
  parts_.reset();
}

}  // namespace warpglass

#include "server/signal/counters.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/enum_names.hpp"
#include "server/exposition.hpp"
#include "server/signal/gpu_memory.hpp"

namespace warpglass::service {
namespace {

// The protocol counts a sample as a complex64, however it came.
constexpr std::uint64_t kBytesPerSample = 8;

std::uint64_t sum_of(const std::array<std::uint64_t, 3>& outcomes) {
  return std::accumulate(outcomes.begin(), outcomes.end(), std::uint64_t{0});
}

}  // namespace

void Counters::count_request(std::string_view command, Outcome outcome, Duration took, std::uint64_t samples) {
  const std::lock_guard lock{mutex_};
  OfCommand& counts = commands_[command];
  ++counts.outcomes[static_cast<std::size_t>(outcome)];
  for (std::size_t at = 0; at < kBucketSeconds.size(); ++at) counts.at_most[at] += seconds(took) <= kBucketSeconds[at];
  counts.took += took;
  samples_ += samples;
  last_request_ = now();
}

void Counters::write_stats(JsonWriter& json) const {
  const std::lock_guard lock{mutex_};
  std::uint64_t total = 0;
  std::uint64_t successes = 0;
  for (const auto& [command, counts] : commands_) {
    total += sum_of(counts.outcomes);
    successes += counts.outcomes[static_cast<std::size_t>(Outcome::success)];
  }
  const Time time = now();
  json.field("requests_total", total);
  json.field("requests_success", successes);
  json.field("requests_failed", total - successes);
  json.field("bytes_processed", samples_ * kBytesPerSample);
  json.field("uptime_seconds", seconds(time - started_));
  json.field("requests_per_second", static_cast<double>(total) / seconds(time - started_));
  json.field("last_request_ago", last_request_ ? std::optional{seconds(time - *last_request_)} : std::nullopt);
}

std::string Counters::prometheus_text() const {
  Exposition page;
  auto& requests = page.counter("warpglass_signal_requests_total", "Requests that were answered");
  auto& durations = page.histogram("warpglass_signal_request_duration_seconds", "From a request's start to its reply");
  const std::lock_guard lock{mutex_};
  for (const auto& [command, counts] : commands_) {
    const Labels labels{{"command", command}};
    for (const Outcome outcome : {Outcome::success, Outcome::failed, Outcome::refused})
      requests.add(labels.with({{"outcome", name_of(outcome)}}), counts.outcomes[static_cast<std::size_t>(outcome)]);
    for (std::size_t at = 0; at < kBucketSeconds.size(); ++at)
      durations.add(labels.with({{"le", fmt::format("{}", kBucketSeconds[at])}}), counts.at_most[at], "_bucket");
    durations.add(labels.with({{"le", "+Inf"}}), sum_of(counts.outcomes), "_bucket");
    durations.add(labels, seconds(counts.took), "_sum");
    durations.add(labels, sum_of(counts.outcomes), "_count");
  }
  page.counter("warpglass_signal_samples_total", "Samples that were processed").add({}, samples_);
  page.counter("warpglass_signal_received_bytes_total", "Bytes of requests").add({}, received_bytes.load());
  page.counter("warpglass_signal_sent_bytes_total", "Bytes of replies").add({}, sent_bytes.load());
  page.counter("warpglass_signal_denied_clients_total", "Connections with an unknown key")
      .add({}, denied_clients.load());
  page.gauge("warpglass_signal_waiting_requests", "Requests in the queue").add({}, waiting.load());
  page.gauge("warpglass_signal_running_requests", "Requests being worked on").add({}, running.load());
  page.gauge("warpglass_signal_held_bytes", "Of open requests, and of replies not yet sent").add({}, held_bytes.load());
  page.gauge("warpglass_signal_uptime_seconds", "Since the service started").add({}, seconds(now() - started_));
  if (const auto memory = gpu_memory()) {
    auto& pool = page.gauge("warpglass_signal_gpu_pool_bytes", "Memory that the service holds for its GPUs");
    pool.add({{"state", "used"}}, memory->used_bytes);
    pool.add({{"state", "spare"}}, memory->total_bytes - memory->used_bytes);
    pool.add({{"state", "pinned"}}, memory->pinned_bytes);
  }
  return page.text();
}

}  // namespace warpglass::service

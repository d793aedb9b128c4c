#include "engine/watch/flight_recorder.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

// Counters at rest are collected once a second, and drained as often.
constexpr Duration kLastRowsLag = 2s;
// After that the webhook is called without a recording.
constexpr Duration kPatienceForDisk = 5s;
constexpr Duration kSpareTime = 3s;
constexpr std::size_t kMostEpisodes = 16;
constexpr std::size_t kMostCallsAtOnce = 4;
constexpr std::size_t kMostWaitingCalls = 256;

}  // namespace

Duration FlightOptions::kept() const { return before + 2 * after + kLastRowsLag + kSpareTime; }

FlightRecorder::Errand::Errand(std::function<Status(const StopSignal&)> work)
    : worker_([outcome = outcome_, run = std::move(work)](const StopSignal& stop) { *outcome = run(stop); }) {}

std::optional<Status> FlightRecorder::Errand::outcome() {
  return worker_.has_ended_by(now()) ? std::optional{*outcome_} : std::nullopt;
}

FlightRecorder::FlightRecorder(FlightOptions options, Excerpts excerpts, Tell tell)
    : options_(std::move(options)), excerpts_(std::move(excerpts)), tell_(std::move(tell)) {}

void FlightRecorder::add(const Incident& incident) {
  ++log_.incidents;
  const Time time = incident.when.time;
  const bool joins_last = !episodes_.empty() && !episodes_.back().is_final &&
                          time <= episodes_.back().incidents.front().when.time + options_.after;
  if (!joins_last && (options_.folder.quota_bytes == 0 || episodes_.size() >= kMostEpisodes)) {
    Episode unsaved{.incidents = {incident}};
    return announce(unsaved, 1);
  }
  if (!joins_last) episodes_.push_back({.path = options_.folder.path_for(incident.when.wall)});
  episodes_.back().incidents.push_back(incident);
  episodes_.back().end = time + options_.after;
}

void FlightRecorder::start_save(Time time) {
  const auto is_over = [&](const Episode& episode) { return time >= episode.end + kLastRowsLag; };
  const auto due = std::find_if(episodes_.begin(), episodes_.end(), [&](const Episode& episode) {
    return episode.saved < episode.incidents.size() || is_over(episode);
  });
  if (due == episodes_.end()) return;
  being_saved_ = &*due;
  due->saved = due->incidents.size();
  due->is_final = is_over(*due);
  auto excerpts = excerpts_({due->incidents.front().when.time - options_.before, due->end});
  if (!excerpts) return end_save(excerpts.error());
  saving_.emplace([folder = options_.folder, path = due->path, incidents = due->incidents,
                   parts = std::make_shared<std::vector<Recording>>(std::move(*excerpts))](const StopSignal&) {
    return folder.save(path, *parts, incidents);
  });
}

void FlightRecorder::end_save(const Status& status) {
  saving_.reset();
  Episode& episode = *std::exchange(being_saved_, nullptr);
  episode.is_on_disk |= static_cast<bool>(status);
  announce(episode, episode.saved);
  if (!status) {
    ++log_.failed_saves;
    tell_("warning", status.error().while_doing("an incident's recording was not saved"));
  }
  if (episode.is_final) episodes_.remove_if([&](const Episode& other) { return &other == &episode; });
}

void FlightRecorder::announce(Episode& episode, std::size_t count) {
  for (; episode.announced < count; ++episode.announced) {
    const HandledIncident handled{episode.incidents[episode.announced], episode.is_on_disk ? episode.path : ""};
    const std::string see = episode.is_on_disk ? ". See: warpglass report " + shell_quoted(episode.path) : "";
    tell_("incident", {headline_of(handled.incident) + see, handled.incident.action});
    log_.latest.push_front(handled);
    if (log_.latest.size() > FlightLog::kListed) log_.latest.pop_back();
    if (!options_.webhook) continue;
    waiting_calls_.size() < kMostWaitingCalls ? waiting_calls_.push_back(handled)
                                              : static_cast<void>(++log_.failed_calls);
  }
}

void FlightRecorder::tend_calls() {
  calls_.remove_if([&](Errand& call) {
    const auto outcome = call.outcome();
    if (outcome && !*outcome) {
      ++log_.failed_calls;
      tell_("warning", outcome->error());
    }
    return outcome.has_value();
  });
  for (; !waiting_calls_.empty() && calls_.size() < kMostCallsAtOnce; waiting_calls_.pop_front()) {
    calls_.emplace_back([webhook = *options_.webhook, handled = waiting_calls_.front()](const StopSignal& stop) {
      return webhook.call(handled.incident, handled.recording, stop);
    });
  }
}

void FlightRecorder::step(Time time) {
  if (const auto outcome = saving_ ? saving_->outcome() : std::nullopt) end_save(*outcome);
  if (!saving_) start_save(time);
  for (Episode& episode : episodes_) {
    const auto is_overdue = [&](const Incident& incident) { return time - incident.when.time > kPatienceForDisk; };
    announce(episode, std::count_if(episode.incidents.begin(), episode.incidents.end(), is_overdue));
  }
  tend_calls();
}

void FlightRecorder::finish(Time deadline) {
  constexpr Duration kPause = 5ms;
  for (;; std::this_thread::sleep_for(kPause)) {
    if (const auto outcome = saving_ ? saving_->outcome() : std::nullopt) end_save(*outcome);
    if (!saving_) start_save(TimeRange{}.end);
    tend_calls();
    if ((episodes_.empty() && calls_.empty()) || now() >= deadline) return;
  }
}

}  // namespace warpglass

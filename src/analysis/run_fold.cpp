#include "analysis/run_fold.hpp"

#include "base/numbers.hpp"

namespace warpglass {
namespace {

// What a trace without links leaves to go by: every host thread of the processes that own the device's streams.
std::set<TrackId> threads_feeding(const DeviceTotals& device, const Catalog& catalog) {
  if (!device.launching_threads.empty()) return device.launching_threads;
  std::set<ProcessId> owners;
  std::set<TrackId> threads;
  for (const Track& track : catalog.tracks) {
    if (track.device == device.id) owners.insert(track.process);
  }
  for (const Track& track : catalog.tracks) {
    if (!is_set(track.device) && owners.contains(track.process)) threads.insert(catalog.tracks.id_of(track));
  }
  return threads;
}

std::optional<HotPlace> hottest(const std::map<PlaceId, std::int64_t>& samples, const Places& places) {
  std::int64_t all = 0;
  std::pair<std::int64_t, PlaceId> most;
  for (const auto& [place, count] : samples) {
    all += count;
    most = std::max(most, {count, place});
  }
  const auto line = places.line(most.second);
  if (!line) return std::nullopt;
  return HotPlace{*line, static_cast<double>(most.first) / static_cast<double>(all)};
}

}  // namespace

RunFold::RunFold(const Vocabulary& words, Places& places, const Totals& totals, const SteadyPart& steady,
                 DeviceId judged, const RequestWaits& waits, const IdleListener& on_idle)
    : words_(words),
      places_(places),
      totals_(totals),
      steady_(steady),
      kernels_(words.catalog(), steady.range),
      readings_(words.catalog()),
      collectives_(steady.range.start),
      endings_(words.catalog(), places),
      sites_(places),
      idle_(words.catalog().devices.id_limit()),
      fed_by_(words.catalog().tracks.id_limit()) {
  for (const DeviceTotals& device : totals.devices) {
    if (!device.extent) continue;
    TimeRange limits = *device.extent;
    // A step that the program marks may begin before its first work.
    if (device.id == judged) limits.start = std::min(limits.start, steady.range.start);
    auto& fold = idle_[index_of(device.id)] = std::make_unique<IdleFold>(words, device, steady, waits, limits, on_idle);
    for (const TrackId thread : threads_feeding(device, words.catalog()))
      fed_by_[index_of(thread)].push_back(fold.get());
  }
}

void RunFold::add(const Span& span) {
  kernels_.add(span);
  if (is_device_work(span.kind)) {
    add_work(span);
  } else if (span.kind == SpanKind::call) {
    add_call(span);
  } else if (span.kind == SpanKind::frame || span.kind == SpanKind::op || span.kind == SpanKind::range) {
    add_scope(span);
  }
}

void RunFold::add_work(const Span& work) {
  const DeviceId device = words_.device_of(work);
  const HostCall* launch = launches_.find(work.link);
  if (const auto& idle = idle_[index_of(device)]) idle->add_work(work, launch);
  if (words_.work_of(work) == Work::communication) collectives_.add(device, work);
  endings_.add_work(work, launch);
  if (launch && is_set(launch->place) && steady_.counts(work.start))
    launch_places_.try_emplace(work.name, launch->place);
}

void RunFold::add_call(const Span& span) {
  const HostCall call{{span.start, span.end()}, span.link,           span.track, span.name,
                      sites_.of_call(span),     words_.role_of(span)};
  if (!first_call_) first_call_ = span.start;
  if (call.role == CallRole::load && span.start < steady_.range.start) add_saturating(loading_, span.duration);
  if (span.end() <= steady_.range.start && span.duration > longest_start_up_call_.duration)
    longest_start_up_call_ = span;
  if (queues_work(call.role) || call.role == CallRole::other) launches_.put(span.link, call);
  for (IdleFold* idle : fed_by_[index_of(span.track)]) idle->add_call(call);
  endings_.add_call(call, span.status);
}

void RunFold::add_scope(const Span& scope) {
  const PlaceId place = sites_.enter(scope);
  for (IdleFold* idle : fed_by_[index_of(scope.track)]) idle->add_scope(scope, place);
}

bool RunFold::is_in_loader(StackId stack) {
  const auto [known, is_new] = in_loader_.try_emplace(stack);
  if (is_new) known->second = is_in_data_loader(words_.catalog(), stack);
  return known->second;
}

void RunFold::add(const Event& event) {
  const std::string_view state = words_.catalog().text(event.name);
  if (!is_set(event.stack) || (state != kRunningSample && !state.starts_with(kWaitingSample))) return;
  endings_.add_sample(event);
  HostClue clue{.place = places_.of_stack(event.stack), .in_data_loader = is_in_loader(event.stack)};
  // A thread with none of the user's code, such as autograd's, mostly waits for one that has.
  if (is_set(clue.place)) clue.state = event.name;
  if (is_set(clue.place) && state == kRunningSample) ++running_at_[clue.place];
  for (IdleFold* idle : fed_by_[index_of(event.track)]) {
    const HostCall* call = idle->add_sample(event, clue);
    if (HostCall* launch = call ? launches_.find(call->link) : nullptr) launch->place = call->place;
  }
}

void RunFold::add(const Sample& sample) {
  kernels_.add(sample);
  if (holds(steady_.range, sample.start)) readings_.add(sample);
}

void RunFold::finish(Facts& facts) {
  facts.kernels = kernels_.finish();
  facts.kernels.repeats = facts.steps.has_value();
  if (facts.judged) facts.judged->readings = readings_.finish();
  for (const DeviceTotals& device : totals_.devices) {
    if (const auto& idle = idle_[index_of(device.id)]) facts.idle.push_back(idle->finish(places_));
  }
  facts.ranks = collectives_.finish(totals_.devices);
  facts.endings = endings_.finish();
  facts.first_call = first_call_;
  facts.loading = loading_;
  facts.longest_start_up_call = {std::string(words_.catalog().text(longest_start_up_call_.name)),
                                 longest_start_up_call_.duration};
  for (const auto& [name, place] : launch_places_) {
    facts.launch_places.emplace(words_.catalog().text(name), places_.line(place).value_or(CodeLine{}));
  }
  facts.hot_place = hottest(running_at_, places_);
}

}  // namespace warpglass

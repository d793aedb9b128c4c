#include "capture/stacks/stack_writer.hpp"

#include <algorithm>

#include "capture/stacks/native/naming.hpp"

namespace warpglass::stacks {
namespace {

// Each edit of a row is another write to the recording.
constexpr Duration kCoverageLag = std::chrono::seconds{1};
constexpr std::size_t kMostHeldSamples = 16'384;
constexpr std::size_t kMostSites = 1 << 17;

}  // namespace

StackWriter::StackWriter(Sink& sink, Duration longest_pause, TrackOf track_of, AskForName ask_for_name)
    : sink_(sink),
      longest_pause_(longest_pause),
      track_of_(std::move(track_of)),
      ask_for_name_(std::move(ask_for_name)) {}

void StackWriter::write(std::vector<Message> messages) {
  for (Message& message : messages) std::visit([this](auto& content) { this->apply(content); }, message);
  while (!held_.empty() && (held_.size() > kMostHeldSamples || is_named(*held_.front().stack))) {
    add(std::move(held_.front()));
    held_.pop_front();
  }
  if (held_.empty() && names_.size() > kMostSites) names_.clear();
}

void StackWriter::finish() {
  for (Held& held : std::exchange(held_, {})) add(std::move(held));
  for (auto& [process, rows] : processes_) close_coverage(rows);
}

void StackWriter::apply(ThreadSample& sample) {
  for (const Site& site : sample.stack->sites) {
    const auto [named, is_new] = names_.try_emplace(site);
    if (!is_new) continue;
    named->second.frames = {bare_frame(site)};
    ask_for_name_(site);
  }
  Held held{{sample.time, track_of_(sample.process, sample.tid), sink_.catalog().intern(sample.activity)},
            std::move(sample.stack)};
  is_named(*held.stack) ? add(std::move(held)) : held_.push_back(std::move(held));
}

void StackWriter::apply(const Method& method) {
  const SourceId id = rows_of(method.process).source;
  Source& source = sink_.catalog().sources.edit(id);
  source.method = method.name;
  source.why = method.why;
}

// A pause is left uncovered: nothing is known of it.
void StackWriter::apply(const Visit& visit) {
  ProcessRows& rows = rows_of(visit.process);
  auto& coverage = sink_.catalog().coverage;
  if (visit.time - rows.last_visit > longest_pause_) close_coverage(rows);
  if (!is_set(rows.on)) rows.on = coverage.add({rows.source, CoverageState::on, {visit.time, visit.time}});
  rows.last_visit = visit.time;
  if (visit.time - coverage[rows.on].range.end >= kCoverageLag) coverage.edit(rows.on).range.end = visit.time;
}

void StackWriter::apply(NamedSite& named) {
  NamedSite& known = names_[named.site];
  known = std::move(named);
}

void StackWriter::apply(const Problem& problem) { sink_.catalog().report(problem); }

StackWriter::ProcessRows& StackWriter::rows_of(ProcessId process) {
  ProcessRows& rows = processes_[process];
  if (!is_set(rows.source)) rows.source = sink_.catalog().sources.add({SourceKind::stacks, "stacks", process});
  return rows;
}

void StackWriter::close_coverage(ProcessRows& rows) {
  if (is_set(rows.on)) sink_.catalog().coverage.edit(rows.on).range.end = rows.last_visit;
  rows.on = {};
}

bool StackWriter::is_named(const CallStack& stack) const {
  return std::all_of(stack.sites.begin(), stack.sites.end(),
                     [&](const Site& site) { return names_.at(site).is_final; });
}

void StackWriter::add(Held held) {
  Catalog& catalog = sink_.catalog();
  StackId& stack = held.event.stack;
  const auto push_frame = [&](const Frame& frame) {
    stack = catalog.intern(Stack{stack, catalog.intern(frame.function), catalog.intern(frame.file), frame.line});
  };
  const auto push = [&](const std::vector<Frame>& frames) {
    std::for_each(frames.rbegin(), frames.rend(), push_frame);
  };
  const std::vector<Site>& sites = held.stack->sites;
  push(held.stack->frames);
  std::for_each(sites.rbegin(), sites.rend(), [&](const Site& site) { push(names_.at(site).frames); });
  if (is_set(stack)) sink_.add(held.event);
}

}  // namespace warpglass::stacks

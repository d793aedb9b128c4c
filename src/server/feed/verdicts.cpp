#include "server/feed/verdicts.hpp"

#include "report/report.hpp"
#include "server/feed/history/idle_history.hpp"
#include "server/feed/messages.hpp"

namespace warpglass::feed {
namespace {

constexpr Duration kStillArriving = std::chrono::milliseconds{400};
constexpr std::int64_t kMostRowsWhileForming = 2'000'000;

TimeRange extent_of_rows(const History& history) {
  std::vector<ChunkInfo> chunks;
  for (const SharedChunk& chunk : history.chunks) chunks.push_back(chunk->info);
  TimeRange extent = chunks.empty() ? TimeRange{history.origin, history.origin} : extent_of(chunks);
  extent.start = std::max(extent.start, history.whole_from.value_or(extent.start));
  return extent;
}

std::optional<Time> start_of_latest_rows(const History& history) {
  std::int64_t rows = 0;
  for (auto chunk = history.chunks.rbegin(); chunk != history.chunks.rend(); ++chunk) {
    rows += (*chunk)->info.is_thinned ? 0 : (*chunk)->info.rows;
    if (rows > kMostRowsWhileForming) return std::max((*chunk)->info.first, history.whole_from.value_or(Time::min()));
  }
  return history.whole_from;
}

}  // namespace

Result<Verdict> make_verdict(const History& history, Finality finality, const std::string& title) {
  IdleGathering idle{*history.catalog};
  AnalysisOptions options{.origin = history.origin};
  options.on_idle = [&](DeviceId device, IdleCause cause, TimeRange stretch) { idle.add(device, cause, stretch); };
  TimeRange range = extent_of_rows(history);
  if (const auto from = finality == Finality::forming ? start_of_latest_rows(history) : history.whole_from) {
    range.start = *from;
    options.from = range.start - history.origin;
  }
  if (finality == Finality::forming) {
    range.end = std::max(now() - kStillArriving, range.start + Duration{1});
    options.to = range.end - history.origin;
  }
  const auto analysis = analyse(history.recording(), options);
  if (!analysis) return analysis.error();
  const std::string message = json_of_type("verdict", [&](JsonWriter& json) {
    json.object("range", [&] { write_range(json, range, history.origin); });
    json.field("is_final", finality == Finality::final);
    json.raw_field("report", json_report(*analysis));
  });
  Verdict verdict{message, idle.finish(), summarise_run(*analysis, title)};
  for (const Finding& finding : analysis->findings) {
    if (finding.example) verdict.examples.push_back(*finding.example);
  }
  return verdict;
}

Result<std::string> report_of_range(const History& history, TimeRange range) {
  range.start = std::max(range.start, history.whole_from.value_or(range.start));
  if (range.end <= range.start) return Error{"only roll-ups are left of that time", "raise --history"};
  const auto analysis =
      analyse(history.recording(),
              {.from = range.start - history.origin, .to = range.end - history.origin, .origin = history.origin});
  if (!analysis) return analysis.error();
  return json_report(*analysis);
}

}  // namespace warpglass::feed

#include "analysis/growth.hpp"

#include <cmath>

#include "analysis/allocation_stacks.hpp"
#include "analysis/idle/ledger.hpp"
#include "analysis/totals/readings.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kFewestMarks = 3;
constexpr std::size_t kParts = 4;
constexpr double kLeastGrowth = 4 << 20;
// Each part of the run must bring this much of an even share. A pool that is still filling rises ever more slowly.
constexpr double kLeastOfEvenShare = 0.3;
constexpr Duration kShortestRangeWithoutSteps = std::chrono::seconds{10};
constexpr int kMarksWithoutSteps = 64;

// A level as it stood at each of some times.
class Levels {
 public:
  explicit Levels(const std::vector<Time>& marks) : marks_(&marks) {}

  void set(Time time, double level) {
    while (at_marks_.size() < marks_->size() && (*marks_)[at_marks_.size()] < time) at_marks_.push_back(now_);
    now_ = level;
  }
  double now() const { return now_; }
  std::vector<double> at_marks() const {
    std::vector<double> levels = at_marks_;
    levels.resize(marks_->size(), now_);
    return levels;
  }

 private:
  const std::vector<Time>* marks_;
  std::vector<double> at_marks_;
  double now_ = 0;
};

// The host allocates as it launches, which may be many steps before the device gets there.
std::vector<Time> marks_of(const std::optional<Steps>& steps, TimeRange range) {
  std::vector<Time> marks;
  if (steps) {
    for (const Step& step : steps->counted) marks.push_back(step.launched);
  } else if (range.length() >= kShortestRangeWithoutSteps) {
    for (int mark = 1; mark <= kMarksWithoutSteps; ++mark)
      marks.push_back(range.start + range.length() / kMarksWithoutSteps * mark);
  }
  return marks;
}

bool rises_throughout(const std::vector<double>& levels) {
  const double grown = levels.back() - levels.front();
  const std::size_t parts = std::min(kParts, levels.size() - 1);
  for (std::size_t part = 0; part < parts; ++part) {
    const double rise = levels[(levels.size() - 1) * (part + 1) / parts] - levels[(levels.size() - 1) * part / parts];
    if (rise < kLeastOfEvenShare * grown / static_cast<double>(parts)) return false;
  }
  return grown >= kLeastGrowth;
}

// By least squares, since a pool grows in blocks that may each last several steps.
double rise_for_each_mark(const std::vector<double>& levels) {
  const double middle = static_cast<double>(levels.size() - 1) / 2;
  double products = 0;
  double squares = 0;
  for (std::size_t mark = 0; mark < levels.size(); ++mark) {
    const double from_middle = static_cast<double>(mark) - middle;
    products += from_middle * (levels[mark] - levels.front());
    squares += from_middle * from_middle;
  }
  return products / squares;
}

std::int64_t whole_bytes(double bytes) {
  return std::llround(std::clamp(bytes, 0.0, static_cast<double>(kMaxNanoseconds)));
}

std::optional<MemoryGrowth> growth_of(const Levels& levels, const std::optional<Steps>& steps, TimeRange range) {
  std::vector<double> at_marks = levels.at_marks();
  const auto marks = static_cast<double>(at_marks.size());
  // A pool may have room to spare at first.
  if (!rises_throughout(at_marks) && at_marks.size() >= kParts * kParts)
    at_marks.erase(at_marks.begin(), at_marks.begin() + std::ssize(at_marks) / 3);
  if (!rises_throughout(at_marks)) return std::nullopt;
  MemoryGrowth growth{.grown_bytes = whole_bytes(at_marks.back() - at_marks.front()),
                      .held_bytes = whole_bytes(at_marks.back())};
  const double rise = rise_for_each_mark(at_marks);
  if (steps) {
    const auto passed = static_cast<double>(steps->count + steps->uncovered + std::ssize(steps->pauses));
    growth.bytes_per_step = rise * marks / passed;
  }
  growth.bytes_per_second = rise * marks / seconds(range.length());
  return growth;
}

Result<Levels> sensed_levels(const Reader& reader, DeviceId device, const std::vector<Time>& marks, TimeRange range) {
  const Catalog& catalog = reader.catalog();
  const SeriesId used = catalog.series.find([&](const Series& series) {
    return series.name == info_of(Sensor::memory_used).name && catalog.sources[series.source].device == device;
  });
  Levels levels{marks};
  if (!is_set(used)) return levels;
  bool is_first = true;
  const Status status = for_each_row(reader.samples({.range = range, .series = {used}}), [&](const Sample& sample) {
    for (const SeriesValue& reading : sample.values) {
      if (reading.series != used || !is_reading(reading.value)) continue;
      levels.set(std::exchange(is_first, false) ? Time::min() : sample.start, reading.value);
    }
  });
  return status ? Result<Levels>{std::move(levels)} : status.error();
}

}  // namespace

std::optional<Duration> MemoryGrowth::time_to_exhaustion() const {
  if (!capacity_bytes || bytes_per_second <= 0) return std::nullopt;
  return rounded_duration(1e9 * static_cast<double>(std::max<std::int64_t>(*capacity_bytes - held_bytes, 0)) /
                          bytes_per_second);
}

Result<std::optional<MemoryGrowth>> find_growth(const Reader& reader, Places& places, const DeviceTotals& device,
                                                const std::optional<Steps>& steps, TimeRange range) {
  const std::vector<Time> marks = marks_of(steps, range);
  std::optional<MemoryGrowth> growth;
  if (marks.size() < kFewestMarks) return growth;

  std::map<MemoryKind, Levels> levels;
  std::map<MemoryKind, Votes<PlaceId>> sites;
  const Status status = for_each_allocation(reader, {.end = range.end}, places, [&](const Allocation& row) {
    if (row.device != device.id || row.kind == MemoryKind::host || row.kind == MemoryKind::pinned) return;
    Levels& level = levels.try_emplace(row.kind, marks).first->second;
    level.set(row.start, level.now() + static_cast<double>(row.bytes));
    if (row.bytes > 0 && row.start > marks.front())
      sites[row.kind].add(places.of_stack(row.stack), Duration{row.bytes});
  });
  if (!status) return status.error();

  // Where the tensors within a pool are known, they say more than the pool does.
  if (levels.contains(MemoryKind::pooled)) levels.erase(MemoryKind::device);
  for (const auto& [kind, level] : levels) {
    if (growth || !(growth = growth_of(level, steps, range))) continue;
    growth->kind = kind;
    growth->where = places.line(sites[kind].winner());
  }
  const bool saw_all = device.extent && device.untraced() == Duration{} && !levels.empty();
  if (!growth && !saw_all && range.length() >= kShortestRangeWithoutSteps) {
    const auto sensed = sensed_levels(reader, device.id, marks, range);
    if (!sensed) return sensed.error();
    growth = growth_of(*sensed, steps, range);
  }
  if (growth && device.device.limits.memory_bytes > 0) growth->capacity_bytes = device.device.limits.memory_bytes;
  return growth;
}

}  // namespace warpglass

#include "analysis/kernels/attribution.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {
namespace {

// How one rate is solved: from one channel, or as the ratio of that channel to the next.
struct Recipe {
  Rate rate;
  Sensor sensor;
  std::optional<Sensor> per;
  double most;  // 0 when it has no bound
};

constexpr auto kRecipes = std::to_array<Recipe>({
    {Rate::tensor_active, Sensor::tensor_active, {}, 100},
    {Rate::dram, Sensor::dram, {}, 100},
    {Rate::occupancy, Sensor::warp_occupancy, {}, 100},
    {Rate::sm_active, Sensor::sm_active, {}, 100},
    {Rate::issue_active, Sensor::issue_active, {}, 100},
    {Rate::fp32_active, Sensor::fp32_active, {}, 100},
    {Rate::fp64_active, Sensor::fp64_active, {}, 100},
    {Rate::l2_throughput, Sensor::l2_throughput, {}, 100},
    {Rate::dram_bytes, Sensor::dram_read_bytes, {}, 0},
    {Rate::warp_instructions, Sensor::warp_instructions, {}, 0},
    {Rate::l1_sectors, Sensor::l1_sectors, {}, 0},
    {Rate::threads_per_warp, Sensor::thread_instructions, Sensor::warp_instructions, kWarpSize},
    {Rate::l1_hit, Sensor::l1_hit, Sensor::l1_sectors, 100},
    {Rate::l2_hit, Sensor::l2_hit, Sensor::l2_throughput, 100},
});
// Two for each recipe, though only ratios use the second.
constexpr std::size_t kChannels = 2 * kRecipes.size();

constexpr std::size_t kMostColumns = 768;
constexpr double kLargestError = 0.05;  // of a rate's scale
constexpr double kWantedErrorPoints = 2;
constexpr double kLeastCoverage = 2;  // samples
constexpr double kOwnShare = 0.95;
constexpr std::int64_t kFreeProducts = 30'000'000;
constexpr std::int64_t kProductsForEachColumn = 6;

constexpr double kActivePoints = 5;
constexpr std::int64_t kFewestForeignSamples = 5;
constexpr double kForeignShare = 0.1;  // of the idle samples

// A power reading lags by up to a second, so it says little of a kernel that ran for less.
constexpr Duration kLeastPowerTime = std::chrono::seconds{2};
constexpr Duration kLongestPowerInterval = std::chrono::seconds{1};

// As a rate, with reads and writes together.
std::optional<double> reading_of(Sensor sensor, const SensorValues& values, Duration interval) {
  const auto sum = [&](Sensor a, Sensor b) {
    return values[a] && values[b] ? std::optional{*values[a] + *values[b]} : std::nullopt;
  };
  std::optional<double> reading = values[sensor];
  if (sensor == Sensor::dram && !reading) reading = sum(Sensor::dram_read, Sensor::dram_write);
  if (sensor == Sensor::dram_read_bytes) reading = sum(Sensor::dram_read_bytes, Sensor::dram_write_bytes);
  constexpr double kMostPlausible = 1e18;
  if (!reading || !(*reading >= 0 && *reading < kMostPlausible)) return std::nullopt;
  return info_of(sensor).kind == SeriesKind::amount ? *reading / seconds(interval) : *reading;
}

std::array<std::optional<double>, kChannels> channels_of(const SensorValues& values, Duration interval) {
  std::array<std::optional<double>, kChannels> channels;
  for (std::size_t index = 0; index < kRecipes.size(); ++index) {
    const Recipe& recipe = kRecipes[index];
    const std::optional<double> reading = reading_of(recipe.sensor, values, interval);
    if (!recipe.per) {
      channels[2 * index] = reading;
    } else if (const std::optional<double> per = reading_of(*recipe.per, values, interval); reading && per) {
      // A hit rate is a ratio already: times its traffic, it gives the hits.
      channels[2 * index] = info_of(recipe.sensor).kind == SeriesKind::amount ? *reading : *reading * *per;
      channels[2 * index + 1] = per;
    }
  }
  return channels;
}

// How many times as many samples would bring the error down to what is wanted. Empty when none would.
std::optional<double> growth_needed(const Coefficient& coefficient) {
  const double room = std::pow(kWantedErrorPoints, 2) - std::pow(coefficient.error_floor, 2);
  if (room <= 0) return std::nullopt;
  return (std::pow(coefficient.error, 2) - std::pow(coefficient.error_floor, 2)) / room;
}

bool has_rates(const KernelCounters& counters) {
  return std::any_of(counters.rates.begin(), counters.rates.end(), [](const auto& rate) { return rate.has_value(); });
}

}  // namespace

KernelCounters DeviceCounters::of(NameId name) const {
  const auto found = kernels.find(name);
  KernelCounters counters = found == kernels.end() ? KernelCounters{} : found->second;
  if (!absent.empty()) counters.absent = absent;
  if (found == kernels.end() && absent.empty()) counters.absent = "it ran too little while counters were sampled";
  return counters;
}

void Attribution::OwnReadings::add(std::optional<double> reading) {
  if (!reading || !(*reading >= 0 && *reading <= 100)) return;
  ++count;
  sum += *reading;
  squares += *reading * *reading;
}

std::optional<Estimate> Attribution::OwnReadings::mean() const {
  if (count <= kLeastCoverage) return std::nullopt;
  return Estimate{sum / count, std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1) / count)};
}

Attribution::Attribution(const Catalog& catalog, DeviceId device, TimeRange steady)
    : steady_(steady), trace_(device_coverage(catalog, device)), counters_(kChannels, true) {
  for (const Source& source : catalog.sources) {
    if (source.kind != SourceKind::counters || source.device != device) continue;
    has_counter_source_ = true;
    why_no_better_source_ = source.why;
  }
}

Column Attribution::column_for(const Span& work) {
  if (const auto found = column_of_.find(work.name); found != column_of_.end()) return found->second;
  // Auto-tuning tries hundreds of kernels at start-up, which must leave room for the steady ones.
  if (columns_.size() >= (work.start < steady_.start ? kMostColumns / 2 : kMostColumns)) return kOtherColumn;
  columns_.push_back({.name = work.name});
  return column_of_[work.name] = static_cast<Column>(columns_.size() - 1);
}

void Attribution::add(const Span& work) {
  if (open_ && work.start >= open_->end) close_sample();
  const Column column = column_for(work);
  const bool is_kernel = work.kind == SpanKind::kernel;
  counter_shares_.add(column, is_kernel, work.start, work.end());
  power_shares_.add(column, is_kernel, work.start, work.end());
  if (open_) ++columns_[column].launches;

  // Activity after the last work is not held against the run: the trace may just have been cut off.
  idle_.all += std::exchange(idle_since_work_.all, 0);
  idle_.active += std::exchange(idle_since_work_.active, 0);
}

bool Attribution::is_traced(TimeRange interval) const {
  return interval.start >= trace_.start.value_or(interval.start) && trace_.blind.within(interval) == Duration{};
}

void Attribution::add_counters(TimeRange interval, const SensorValues& values) {
  if (open_) {
    // Stamps are rounded, so neighbours may overlap a little. One that overlaps much is stale.
    if (interval.start < open_->end - open_->length() / 10) open_.reset();
    if (open_) close_sample();
  }
  if (interval.length() <= Duration{} || !is_possible(values) || !is_traced(interval)) return;
  counter_shares_.cut(interval.start);
  open_ = interval;
  open_values_ = values;
}

// Returns whether the sample may be used.
bool Attribution::note_idle_sample(bool is_active) {
  // Clocks differ a little, so only a sample with idle samples on both sides counts.
  if (++idle_streak_ > 2) {
    ++idle_since_work_.all;
    idle_since_work_.active += last_was_active_ ? 1 : 0;
  }
  last_was_active_ = is_active;
  return !is_active;
}

// A sample costs the square of its columns. In a long run of tiny kernels some are left out, which biases nothing.
bool Attribution::can_afford(std::size_t columns) {
  const auto cost = static_cast<std::int64_t>(columns * columns / 2);
  products_spent_ -= kProductsForEachColumn * static_cast<std::int64_t>(columns);
  if (products_spent_ + cost > kFreeProducts) return false;
  products_spent_ += cost;
  return true;
}

void Attribution::close_sample() {
  const TimeRange interval = *std::exchange(open_, std::nullopt);
  const std::vector<Share>& shares = counter_shares_.cut(interval.end);
  if (shares.size() > 1) {
    idle_streak_ = 0;
    ++samples_;
  } else if (!note_idle_sample(open_values_[Sensor::sm_active].value_or(0) > kActivePoints)) {
    return;
  }
  if (!can_afford(shares.size())) return;
  counters_.add(shares, channels_of(open_values_, interval.length()));

  if (const std::optional<double> clock = reading_of(Sensor::sm_clock_hz, open_values_, interval.length())) {
    busy_samples_ += 1 - shares.front().share;
    busy_clock_sum_ += (1 - shares.front().share) * *clock;
  }
  if (shares.size() == 2 && shares.back().share >= kOwnShare) note_own_sample(columns_[shares.back().column]);
}

void Attribution::note_own_sample(OfColumn& column) const {
  column.l1_hit.add(open_values_[Sensor::l1_hit]);
  column.l2_hit.add(open_values_[Sensor::l2_hit]);
  const std::optional<double> threads = open_values_[Sensor::thread_instructions];
  const double warps = open_values_[Sensor::warp_instructions].value_or(0);
  if (threads && warps > 0) column.threads_per_warp.add(std::min<double>(*threads / warps, kWarpSize));
}

void Attribution::add_power(Time at, double watts) {
  const std::vector<Share>& shares = power_shares_.cut(at);
  const TimeRange interval{std::exchange(last_power_reading_, at).value_or(at), at};
  if (interval.length() <= Duration{} || interval.length() > kLongestPowerInterval) return;
  if (interval.start < steady_.start || at > steady_.end || !is_traced(interval) || !std::isfinite(watts)) return;
  power_.add(shares, std::array{std::optional{watts}});
  for (const Share& share : shares) {
    columns_[share.column].time_under_power_readings += scaled(interval.length(), std::min(share.share, 1.0));
  }
}

void Attribution::solve_rates(std::vector<KernelCounters>& counters) const {
  std::vector<std::optional<double>> growth(columns_.size(), 0.0);
  for (std::size_t index = 0; index < kRecipes.size(); ++index) {
    const Recipe& recipe = kRecipes[index];
    const double scale = recipe.most > 0 ? recipe.most : counters_.peak_of(2 * index);
    const Coefficients solved = recipe.per ? counters_.ratios(2 * index) : counters_.rates(2 * index, scale);
    for (Column column = 0; column < solved.size(); ++column) {
      if (!solved[column]) continue;
      const Coefficient& found = *solved[column];
      if (found.error <= kLargestError * scale && counters_.coverage_of(column) >= kLeastCoverage) {
        counters[column][recipe.rate] = {recipe.most > 0 ? std::min(found.value, scale) : found.value, found.error};
      }
      if (recipe.rate > Rate::occupancy || !growth[column]) continue;
      const std::optional<double> needed = growth_needed(found);
      growth[column] =
          needed ? std::max({*growth[column], *needed, kLeastCoverage / counters_.coverage_of(column)}) : needed;
    }
  }
  for (Column column = 0; column < columns_.size(); ++column) {
    KernelCounters& kernel = counters[column];
    if (!kernel[Rate::l1_hit]) kernel[Rate::l1_hit] = columns_[column].l1_hit.mean();
    if (!kernel[Rate::l2_hit]) kernel[Rate::l2_hit] = columns_[column].l2_hit.mean();
    if (!kernel[Rate::threads_per_warp]) kernel[Rate::threads_per_warp] = columns_[column].threads_per_warp.mean();
    if (growth[column].value_or(0) > 0) {
      const double launches = std::max(columns_[column].launches, 1.0) * (*growth[column] - 1);
      kernel.more_launches = std::llround(std::clamp(std::ceil(launches), 0.0, 1e15));
    }
    if (has_rates(kernel)) continue;
    kernel.absent = counters_.coverage_of(column) < kLeastCoverage
                        ? "it ran too little while counters were sampled"
                        : "the samples cannot tell it from the kernels beside it";
  }
}

void Attribution::solve_power(std::vector<KernelCounters>& counters) const {
  constexpr double kLargestRelativeError = 0.1;
  constexpr double kMostWatts = 1500;
  const Coefficients solved = power_.rates(0, std::min(power_.peak_of(0), kMostWatts));
  for (Column column = 0; column < solved.size(); ++column) {
    if (!solved[column] || columns_[column].time_under_power_readings < kLeastPowerTime) continue;
    if (solved[column]->error > kLargestRelativeError * solved[column]->value) continue;
    counters[column][Rate::power] = {solved[column]->value, solved[column]->error};
  }
}

std::string Attribution::why_absent() const {
  if (samples_ > 0) return {};
  if (!why_no_better_source_.empty()) return "there are no hardware counters: " + why_no_better_source_;
  return has_counter_source_ ? "no counters were sampled while kernels ran" : "the run has no hardware counters";
}

DeviceCounters Attribution::finish() {
  if (open_) close_sample();
  if (idle_.active >= kFewestForeignSamples &&
      static_cast<double>(idle_.active) >= kForeignShare * static_cast<double>(idle_.all)) {
    return {.absent = "another program was using the GPU, and counters cover the whole of it"};
  }
  std::vector<KernelCounters> counters(columns_.size());
  solve_rates(counters);
  solve_power(counters);

  DeviceCounters device{.absent = why_absent()};
  for (const auto& entry : column_of_) device.kernels[entry.first] = std::move(counters[entry.second]);
  if (busy_samples_ > 0) device.sm_clock_hz = busy_clock_sum_ / busy_samples_;
  return device;
}

}  // namespace warpglass

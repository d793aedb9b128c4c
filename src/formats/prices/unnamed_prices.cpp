#include "formats/prices/unnamed_prices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostColumnsTried = 8;
constexpr std::size_t kRowsThatShowPattern = 8;

struct SampledRow {
  WallTime time;
  std::array<double, kMostColumnsTried> values{};
};

// Open, high, low and close, as places in a sampled row.
using Quartet = std::array<std::size_t, 4>;

std::vector<SampledRow> sampled_rows(const Sheet& sheet, const TimeColumn& times, std::span<const std::size_t> columns,
                                     DecimalMark mark) {
  std::vector<SampledRow> rows;
  for (std::size_t at = 0; at < sheet.first_rows().size(); ++at) {
    if (!times.times[at].time) continue;
    SampledRow& row = rows.emplace_back(SampledRow{*times.times[at].time});
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const auto number = WrittenNumber::read(sheet.grid.cell(sheet.rows[at], columns[place]));
      row.values[place] = (number ? number->value(mark) : std::nullopt).value_or(std::nan(""));
    }
  }
  std::stable_sort(rows.begin(), rows.end(), [](const SampledRow& a, const SampledRow& b) { return a.time < b.time; });
  return rows;
}

struct QuartetFit {
  std::size_t rows = 0;
  std::size_t bounded = 0;
  std::size_t rises = 0;
  std::size_t falls = 0;
  double spread = 0;
  double open_jumps = 0;   // from each close to the next open
  double close_jumps = 0;  // the same, were the two the other way round
};

QuartetFit fit_of(const std::vector<SampledRow>& rows, const Quartet& places) {
  QuartetFit fit;
  const SampledRow* before = nullptr;
  for (const SampledRow& row : rows) {
    const double open = row.values[places[0]];
    const double high = row.values[places[1]];
    const double low = row.values[places[2]];
    const double close = row.values[places[3]];
    if (std::isnan(open + high + low + close)) continue;
    ++fit.rows;
    fit.bounded += high >= std::max(open, close) && low <= std::min(open, close) ? 1 : 0;
    fit.rises += close > open ? 1 : 0;
    fit.falls += close < open ? 1 : 0;
    if (high != low) fit.spread += std::abs(high - low) / (std::abs(high) + std::abs(low));
    if (before != nullptr) {
      fit.open_jumps += std::abs(open - before->values[places[3]]);
      fit.close_jumps += std::abs(close - before->values[places[0]]);
    }
    before = &row;
  }
  return fit;
}

// Of the orders of these four, the first that fits. That is the usual one when it does.
std::optional<Quartet> fitting_order(const std::vector<SampledRow>& rows, Quartet places) {
  do {
    const QuartetFit fit = fit_of(rows, places);
    if (2 * fit.rows <= rows.size() || 10 * fit.bounded < 9 * fit.rows) continue;
    if (fit.rows < kRowsThatShowPattern) return places;
    // The closes of four shares may keep their ranks too, but then their candles would never touch.
    const bool keeps_ranks = fit.rises == fit.rows || fit.falls == fit.rows;
    if (keeps_ranks && 2 * std::min(fit.open_jumps, fit.close_jumps) > std::max(fit.open_jumps, fit.close_jumps))
      continue;
    if (fit.open_jumps > 1.5 * fit.close_jumps) std::swap(places[0], places[3]);
    return places;
  } while (std::next_permutation(places.begin(), places.end()));
  return std::nullopt;
}

}  // namespace

std::optional<PriceColumns> infer_price_columns(const Sheet& sheet, const TimeColumn& times,
                                                std::span<const std::size_t> among, DecimalMark mark) {
  among = among.first(std::min(among.size(), kMostColumnsTried));
  const std::vector<SampledRow> rows = sampled_rows(sheet, times, among, mark);
  std::optional<Quartet> best;
  double least_spread = std::numeric_limits<double>::infinity();
  for (unsigned subset = 0; subset < 1U << among.size(); ++subset) {
    if (std::popcount(subset) != 4) continue;
    Quartet places{};
    for (std::size_t place = 0, count = 0; place < among.size(); ++place) {
      if ((subset >> place & 1U) != 0) places[count++] = place;
    }
    const auto order = fitting_order(rows, places);
    // A volume is always highest too, but by far more.
    if (const double spread = order ? fit_of(rows, *order).spread : least_spread; 3 * spread < least_spread) {
      best = order;
      least_spread = spread;
    }
  }
  if (!best) return std::nullopt;

  PriceColumns found;
  for (std::size_t role = 0; role < best->size(); ++role) found.places[role] = among[(*best)[role]];
  const auto is_volume = [&](std::size_t place) {
    // Yahoo's adjusted close comes first, and follows the close too nearly for a volume.
    const auto follows_close = [&](const SampledRow& row) {
      const double ratio = row.values[place] / row.values[(*best)[3]];
      return std::isnan(ratio) ||
             (ratio < 1.001 && std::abs(ratio * rows[0].values[(*best)[3]] / rows[0].values[place] - 1) < 0.2);
    };
    return std::find(best->begin(), best->end(), place) == best->end() &&
           (place + 1 == among.size() || among.size() > 6 || !std::all_of(rows.begin(), rows.end(), follows_close));
  };
  const std::size_t last = *std::max_element(best->begin(), best->end());
  for (std::size_t step = 1; step < among.size() && !found[PriceRole::volume]; ++step) {
    const std::size_t place = (last + step) % among.size();
    const bool is_before_prices = place < *std::min_element(best->begin(), best->end());
    if (!is_before_prices && is_volume(place)) found[PriceRole::volume] = among[place];
  }
  return found;
}

}  // namespace warpglass::formats

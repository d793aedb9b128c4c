#include "formats/prices/price_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/decimal.hpp"
#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "formats/prices/price_columns.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostLineRunsListed = 12;
// Prices that were adjusted in floating point may pass their own high by this share.
constexpr double kRoundingShare = 1e-9;

struct FaultWording {
  std::string_view one;
  std::string_view many;
};

constexpr auto kFaultWordings = std::to_array<FaultWording>({
    {"row cannot be read and is left out", "rows cannot be read and are left out"},
    {"row repeats an earlier one and is left out", "rows repeat earlier ones and are left out"},
    {"row repeats an earlier time with other values and is left out",
     "rows repeat earlier times with other values and are left out"},
    {"row is inconsistent and is kept as written", "rows are inconsistent and are kept as written"},
    {"row has zeros for its high and low, and is kept without them",
     "rows have zeros for their high and low, and are kept without them"},
    {"row has a bad volume and is kept without it", "rows have a bad volume and are kept without it"},
});

struct ReadRow {
  PriceCandle candle;
  UtcOffset offset;
  std::size_t line;
};

class RowReader {
 public:
  RowReader(const Sheet& sheet, const TimeColumn& times, const PriceColumns& columns)
      : sheet_(sheet), times_(times), columns_(columns) {}

  void read_into(PriceTable& table) {
    std::vector<ReadRow> rows;
    rows.reserve(sheet_.rows.size());
    for (std::size_t at = 0; at < sheet_.rows.size(); ++at) {
      const std::uint32_t row = sheet_.rows[at];
      const auto candle = read_candle(row, times_.times[at].time);
      if (candle) rows.push_back({*candle, times_.times[at].offset, sheet_.grid.line(row)});
      if (!candle) note(RowFault::bad, sheet_.grid.line(row), candle.error().message);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const ReadRow& a, const ReadRow& b) { return a.candle.time_ns < b.candle.time_ns; });
    const ReadRow* kept = nullptr;
    for (const ReadRow& row : rows) {
      if (kept != nullptr && kept->candle.time_ns == row.candle.time_ns) {
        note(have_same_values(kept->candle, row.candle) ? RowFault::repeated : RowFault::conflicting, row.line,
             fmt::format("the same time as line {}", kept->line));
        continue;
      }
      kept = &row;
      check_bounds(row);
      table.candles.push_back(row.candle);
      table.offsets.push_back(row.offset);
    }
    for (FaultyRows& each : faults_) {
      std::sort(each.lines.begin(), each.lines.end());
      if (!each.lines.empty()) table.faults.push_back(std::move(each));
    }
  }

 private:
  static bool have_same_values(const PriceCandle& a, const PriceCandle& b) {
    const bool same_volume = a.volume == b.volume || (std::isnan(a.volume) && std::isnan(b.volume));
    return a.open == b.open && a.high == b.high && a.low == b.low && a.close == b.close && same_volume;
  }

  // Until they are sorted, the least line is kept in front.
  void note(RowFault fault, std::size_t line, std::string_view cause) {
    FaultyRows& rows = faults_[static_cast<std::size_t>(fault)];
    rows.fault = fault;
    rows.lines.push_back(line);
    if (line > rows.lines.front()) return;
    std::swap(rows.lines.front(), rows.lines.back());
    rows.first_cause = cause;
  }

  std::string_view cell(std::uint32_t row, PriceRole role) const {
    return columns_[role] ? sheet_.grid.cell(row, *columns_[role]) : std::string_view{};
  }

  Result<double> number(std::uint32_t row, PriceRole role) const {
    const std::string_view text = cell(row, role);
    const DecimalMark mark = role == PriceRole::volume ? columns_.volume_mark : columns_.price_mark;
    // Most cells are plain numbers, which are read several times faster as such.
    constexpr double kUnread = std::numeric_limits<double>::quiet_NaN();
    double value = mark == DecimalMark::point ? parse_double(text).value_or(kUnread) : kUnread;
    if (std::isnan(value)) {
      if (const auto written = WrittenNumber::read(text)) value = written->value(mark).value_or(kUnread);
    }
    if (role == PriceRole::volume ? value >= 0 : !std::isnan(value)) return value;
    return Error{fmt::format("the {} is {}", name_of(role), text.empty() ? "empty" : quoted_cell(text))};
  }

  Status check_width(std::uint32_t row) const {
    std::size_t needed = 0;
    for (const auto& place : std::span{columns_.places}.first(4)) needed = std::max(needed, place.value_or(0) + 1);
    // A remark beside the table stands clear of it. Cells that run on come from a separator inside a number.
    const bool runs_on = !sheet_.grid.cell(row, sheet_.usual_width).empty();
    const std::size_t cells = sheet_.grid.written_width(row);
    if (cells >= needed && !runs_on) return {};
    return Error{fmt::format("it has {}, where the table has {}",
                             count_of(static_cast<std::int64_t>(cells), "cell", "cells"), sheet_.usual_width)};
  }

  Result<PriceCandle> read_candle(std::uint32_t row, std::optional<WallTime> time) {
    if (!time) {
      std::string text{sheet_.grid.cell(row, times_.date)};
      if (times_.clock) (text += " ") += sheet_.grid.cell(row, *times_.clock);
      return Error{fmt::format("{} is not a time from {} to {}", quoted_cell(text), kFirstYear, kLastYear)};
    }
    if (const Status fits = check_width(row); !fits) return fits.error();
    const auto close = number(row, PriceRole::close);
    if (!close) return close.error();
    PriceCandle candle{.time_ns = nanoseconds(*time), .open = *close, .high = *close, .low = *close, .close = *close};
    if (const Status read = read_range(row, candle); !read) return read.error();

    if (!is_blank_value(cell(row, PriceRole::volume))) {
      const auto volume = number(row, PriceRole::volume);
      if (volume) candle.volume = *volume;
      if (!volume) note(RowFault::bad_volume, sheet_.grid.line(row), volume.error().message);
    }
    return candle;
  }

  // Leaves the candle flat when the row has only a close.
  Status read_range(std::uint32_t row, PriceCandle& candle) {
    const std::array parts{std::pair{PriceRole::open, &candle.open}, std::pair{PriceRole::high, &candle.high},
                           std::pair{PriceRole::low, &candle.low}};
    if (std::all_of(parts.begin(), parts.end(),
                    [&](const auto& part) { return is_blank_value(cell(row, part.first)); }))
      return {};
    for (const auto& [role, target] : parts) {
      if (!columns_[role]) continue;
      const auto value = number(row, role);
      if (!value) return value.error();
      *target = *value;
    }
    if (!columns_[PriceRole::high]) candle.high = std::max(candle.open, candle.close);
    if (!columns_[PriceRole::low]) candle.low = std::min(candle.open, candle.close);
    // Some sources write zeros for what they do not know.
    if (candle.high == 0 && candle.low == 0 && candle.close > 0) {
      note(RowFault::zero_prices, sheet_.grid.line(row), fmt::format("the close is {}", candle.close));
      if (candle.open == 0) candle.open = candle.close;
      candle.high = std::max(candle.open, candle.close);
      candle.low = std::min(candle.open, candle.close);
    }
    return {};
  }

  void check_bounds(const ReadRow& row) {
    const PriceCandle& candle = row.candle;
    const double slack = kRoundingShare * std::abs(candle.close);
    if (const double top = std::max({candle.open, candle.close, candle.low}); candle.high + slack < top) {
      note(RowFault::inconsistent, row.line, fmt::format("the high of {} is below {}", candle.high, top));
    } else if (const double bottom = std::min(candle.open, candle.close); candle.low - slack > bottom) {
      note(RowFault::inconsistent, row.line, fmt::format("the low of {} is above {}", candle.low, bottom));
    }
  }

  const Sheet& sheet_;
  const TimeColumn& times_;
  const PriceColumns& columns_;
  std::array<FaultyRows, kFaultWordings.size()> faults_;
};

std::string listed_lines(const std::vector<std::size_t>& lines) {
  std::string text = lines.size() == 1 ? "line " : "lines ";
  std::size_t at = 0;
  for (std::size_t runs = 0; at < lines.size() && runs < kMostLineRunsListed; ++runs) {
    const std::size_t first = at++;
    while (at < lines.size() && lines[at] == lines[at - 1] + 1) ++at;
    text += fmt::format("{}{}", runs > 0 ? ", " : "", lines[first]);
    if (at - first > 1) text += fmt::format("{}{}", at - first == 2 ? ", " : "-", lines[at - 1]);
  }
  return at < lines.size() ? fmt::format("{} and {} more", text, lines.size() - at) : text;
}

}  // namespace

std::string FaultyRows::summary() const {
  const FaultWording& wording = kFaultWordings[static_cast<std::size_t>(fault)];
  const std::string where = lines.size() == 1 ? "" : fmt::format("line {}: ", lines.front());
  return fmt::format("{}: {} ({}{})", count_of(std::ssize(lines), wording.one, wording.many), listed_lines(lines),
                     where, first_cause);
}

Result<PriceTable> parse_price_table(std::string_view text, const PriceOptions& options) {
  auto grid = Grid::split(text);
  if (!grid) return grid.error();
  if (is_only_header(*grid)) return PriceTable{.notes = {Error{"it has a header and no rows"}}};
  const auto sheet = find_sheet(std::move(*grid), options);
  if (!sheet) return sheet.error();
  PriceTable table{.symbol = sheet->symbol.empty() ? options.symbol : sheet->symbol};
  const auto times = read_time_column(*sheet, options, table.notes);
  if (!times) return times.error();
  const auto columns = find_price_columns(*sheet, *times, options, table.notes);
  if (!columns) return columns.error();
  RowReader{*sheet, *times, *columns}.read_into(table);
  if (table.candles.empty()) return Error{"no row gives a candle; " + table.faults.front().summary()};
  const auto is_mostly_inconsistent = [&](const FaultyRows& rows) {
    return rows.fault == RowFault::inconsistent && 2 * rows.lines.size() > table.candles.size();
  };
  if (sheet->header_width > 0 && sheet->header_width < sheet->usual_width &&
      std::any_of(table.faults.begin(), table.faults.end(), is_mostly_inconsistent)) {
    return Error{fmt::format("the header has {} cells and the rows have {}, so the numbers seem to hold the separator",
                             sheet->header_width, sheet->usual_width),
                 "save it with semicolons, or with the numbers in quotation marks"};
  }
  return table;
}

Result<PriceTable> read_price_table(Input& input, const PriceOptions& options) {
  auto text = read_table_text(input);
  if (!text) return text.error();
  const bool is_cut = !input.damage().empty();
  // The last number before the damage may have lost digits.
  if (is_cut) text->resize(text->find_last_of("\r\n") + 1);
  auto table = parse_price_table(*text, options);
  if (table && is_cut) table->notes.push_back({fmt::format("it ends early, so rows are missing: {}", input.damage())});
  return table;
}

}  // namespace warpglass::formats

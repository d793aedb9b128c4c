#include "formats/prices/price_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/prices/unnamed_prices.hpp"

namespace warpglass::formats {
namespace {

constexpr std::array kPriceRoles{PriceRole::open, PriceRole::high, PriceRole::low, PriceRole::close};
constexpr std::size_t kEnoughMarkVotes = 200;

struct MarkVotes {
  std::size_t points = 0;
  std::size_t commas = 0;
  std::optional<DecimalMark> doubtful;  // as in "1,234"
  std::string example;
  bool has_bare_hundreds = false;
  bool has_single_thousands = false;

  std::optional<DecimalMark> evident() const {
    if (points + commas == 0) return std::nullopt;
    return commas > points ? DecimalMark::comma : DecimalMark::point;
  }
};

MarkVotes count_marks(const Sheet& sheet, const std::vector<std::size_t>& columns) {
  MarkVotes votes;
  for (const std::uint32_t row : sheet.rows) {
    if (votes.points + votes.commas >= kEnoughMarkVotes) break;
    for (const std::size_t column : columns) {
      const auto number = WrittenNumber::read(sheet.grid.cell(row, column));
      if (!number) continue;
      if (const auto mark = number->evident_mark()) {
        ++(*mark == DecimalMark::point ? votes.points : votes.commas);
      } else if (const auto doubtful = number->doubtful_mark()) {
        if (!votes.doubtful)
          votes.example = fmt::format("{} on line {}", quoted_cell(sheet.grid.cell(row, column)), sheet.grid.line(row));
        votes.doubtful = doubtful;
        votes.has_single_thousands |= number->value(*doubtful) < 2;
      } else {
        const double value = number->value(DecimalMark::point).value_or(0);
        votes.has_bare_hundreds |= value >= 500 && value < 1000;
      }
    }
  }
  return votes;
}

// Goes by the columns themselves, then by the rest of the table, then by the separator.
Result<DecimalMark> decimal_mark_of(const Sheet& sheet, const std::vector<std::size_t>& own,
                                    const std::vector<std::size_t>& all, std::vector<Error>& notes) {
  const MarkVotes votes = count_marks(sheet, own);
  if (const auto mark = votes.evident()) return *mark;
  if (!votes.doubtful) return DecimalMark::point;
  if (const auto mark = count_marks(sheet, all).evident()) return *mark;
  // Prices that pass from 998 to 1.002.
  if (votes.has_bare_hundreds && votes.has_single_thousands)
    return *votes.doubtful == DecimalMark::point ? DecimalMark::comma : DecimalMark::point;
  const char separator = sheet.grid.separator();
  if (separator == ',' || (*votes.doubtful == DecimalMark::point && separator != ';')) return DecimalMark::point;
  if (separator != ';') {
    return Error{
        fmt::format("the numbers are ambiguous: the comma in {} may mark decimals or thousands", votes.example),
        "add --decimal comma if it marks decimals, or --decimal point if thousands"};
  }
  notes.push_back({fmt::format("the mark in {} is taken to start the decimals", votes.example),
                   fmt::format("if it marks thousands, add --decimal {}",
                               *votes.doubtful == DecimalMark::point ? "comma" : "point")});
  return *votes.doubtful;
}

bool holds_any_but_zero(const Sheet& sheet, std::span<const std::uint32_t> rows, std::size_t column) {
  return std::any_of(rows.begin(), rows.end(), [&](std::uint32_t row) {
    const std::string_view cell = sheet.grid.cell(row, column);
    return cell.find_first_of("123456789") != std::string_view::npos && WrittenNumber::read(cell);
  });
}

bool mentions(const SheetColumn& column, const std::string& symbol) {
  const auto spaced = [](std::string_view text) { return " " + joined(words_of_column(text), " ") + " "; };
  return contains(spaced(column.name), spaced(symbol));
}

// The least doubtful of those that hold something. MetaTrader fills <VOL> with zeros for currencies, and has <TICKVOL>.
std::vector<std::size_t> columns_named(const Sheet& sheet, const std::vector<std::size_t>& among, PriceRole role) {
  std::vector<std::size_t> best;
  std::pair<bool, int> least;
  for (const std::size_t column : among) {
    const ColumnMeaning meaning = sheet.columns[column].meaning;
    const auto is_blank = [&](std::uint32_t row) { return is_blank_value(sheet.grid.cell(row, column)); };
    if (meaning.role != role ||
        (role != PriceRole::close && std::all_of(sheet.rows.begin(), sheet.rows.end(), is_blank)))
      continue;
    const std::pair cost{!holds_any_but_zero(sheet, sheet.rows, column), meaning.doubt};
    if (best.empty() || cost < least) {
      best.clear();
      least = cost;
    }
    if (cost == least) best.push_back(column);
  }
  return best;
}

Status find_unnamed(const Sheet& sheet, const TimeColumn& times, std::vector<std::size_t> among, DecimalMark mark,
                    PriceColumns& found, std::vector<Error>& notes) {
  std::erase_if(among, [&](std::size_t column) {
    const PriceRole role = sheet.columns[column].meaning.role;
    return role == PriceRole::date || role == PriceRole::time || role == PriceRole::symbol ||
           !holds_any_but_zero(sheet, sheet.first_rows(), column);
  });
  const auto agrees = [&](const PriceColumns& inferred) {
    return std::all_of(kPriceRoles.begin(), kPriceRoles.end(),
                       [&](PriceRole role) { return !found[role] || found[role] == inferred[role]; });
  };
  auto inferred = infer_price_columns(sheet, times, among, mark);
  // Values tell the open from the close less surely than a name does.
  if (inferred && !agrees(*inferred)) std::swap((*inferred)[PriceRole::open], (*inferred)[PriceRole::close]);
  if (inferred && agrees(*inferred)) {
    if (found[PriceRole::volume]) (*inferred)[PriceRole::volume] = found[PriceRole::volume];
    found = *inferred;
    const auto places = std::span{found.places}.first(kPriceRoles.size());
    const std::size_t next = **std::max_element(places.begin(), places.end()) + 1;
    if (!found[PriceRole::volume] && next + 1 == sheet.columns.size() && sheet.columns[next].name.empty() &&
        sheet.grid.cell(sheet.rows.front(), next) == "0")
      found[PriceRole::volume] = next;
    if (!std::is_sorted(places.begin(), places.end())) {
      notes.push_back({fmt::format("going by their values, the open, high, low and close are columns {}, {}, {} and {}",
                                   *places[0] + 1, *places[1] + 1, *places[2] + 1, *places[3] + 1),
                       "if that is wrong, name the columns with --columns"});
    }
  }
  if (found[PriceRole::close]) return {};
  std::erase(among, found[PriceRole::volume]);
  const bool is_price_and_volume = among.size() == 2 && sheet.columns[among[0]].name.empty();
  if ((among.size() == 1 || is_price_and_volume) && sheet.columns[among[0]].meaning.role == PriceRole::skip) {
    found[PriceRole::close] = among[0];
    if (is_price_and_volume) found[PriceRole::volume] = among[1];
    return {};
  }
  return Error{among.empty() ? "no column holds prices" : "cannot tell which column is the close",
               "name the columns with --columns, such as date,open,high,low,close,volume, or choose one by its name "
               "with --symbol"};
}

}  // namespace

Result<PriceColumns> find_price_columns(const Sheet& sheet, const TimeColumn& times, const PriceOptions& options,
                                        std::vector<Error>& notes) {
  std::vector<std::size_t> all;
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    if (column != times.date && column != times.clock) all.push_back(column);
  }
  std::vector<std::size_t> among = all;
  if (!options.symbol.empty() && sheet.symbol.empty()) {
    std::erase_if(among, [&](std::size_t column) { return !mentions(sheet.columns[column], options.symbol); });
    if (among.empty()) return Error{"no column or row names " + quoted_cell(options.symbol), "leave out --symbol"};
  }

  PriceColumns found;
  for (std::size_t role = 0; role < found.places.size(); ++role) {
    const auto columns = columns_named(sheet, among, static_cast<PriceRole>(role));
    if (!columns.empty()) found.places[role] = columns.front();
    if (columns.size() > 1 && static_cast<PriceRole>(role) == PriceRole::close) {
      notes.push_back(
          {fmt::format("{} is read as the close, and not {}", sheet.describe(columns[0]), sheet.describe(columns[1])),
           "choose another with --symbol or --columns"});
    }
  }
  const bool is_whole =
      std::all_of(kPriceRoles.begin(), kPriceRoles.end(), [&](PriceRole role) { return found[role].has_value(); });
  if (!is_whole && options.columns.empty()) {
    const DecimalMark mark =
        options.decimal_mark.value_or(count_marks(sheet, all).evident().value_or(DecimalMark::point));
    if (const Status status = find_unnamed(sheet, times, among, mark, found, notes); !status) return status.error();
  }
  if (!found[PriceRole::close]) return Error{"--columns puts the close where there is none"};
  if (options.decimal_mark) {
    found.price_mark = found.volume_mark = *options.decimal_mark;
    return found;
  }

  std::vector<std::size_t> prices;
  for (const PriceRole role : kPriceRoles) {
    if (found[role]) prices.push_back(*found[role]);
  }
  const auto price_mark = decimal_mark_of(sheet, prices, all, notes);
  if (!price_mark) return price_mark.error();
  found.price_mark = found.volume_mark = *price_mark;
  if (const auto volume = found[PriceRole::volume]) {
    const MarkVotes own = count_marks(sheet, {*volume});
    const auto of_table = own.doubtful && !own.evident() ? count_marks(sheet, all).evident() : std::nullopt;
    found.volume_mark = own.evident().value_or(of_table.value_or(*price_mark));
  }
  return found;
}

}  // namespace warpglass::formats

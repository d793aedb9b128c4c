#include "api/recording_table.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/near_name.hpp"
#include "formats/export.hpp"
#include "formats/tables/plain_table.hpp"
#include "model/clipped_reader.hpp"

namespace warpglass::api {
namespace {

class ColumnBuilder {
 public:
  ColumnBuilder(const formats::PlainColumn& column, std::size_t place)
      : name_(column.name),
        place_(place),
        type_(column.sql_type == "TEXT"   ? Type::text
              : column.sql_type == "REAL" ? Type::real
                                          : Type::integer) {}

  void add(std::span<const formats::Cell> row) {
    const formats::Cell& cell = row[place_];
    if (type_ == Type::integer) {
      const auto* integer = std::get_if<std::int64_t>(&cell);
      integers_.push_back(integer ? *integer : 0);
      is_absent_.push_back(integer == nullptr);
    } else if (type_ == Type::real) {
      const auto* real = std::get_if<double>(&cell);
      reals_.push_back(real ? *real : NAN);
    } else {
      const auto* text = std::get_if<std::string_view>(&cell);
      codes_.push_back(text ? code_of(*text) : -1);
    }
  }

  warpglass_column move_into(Arena& arena) {
    warpglass_column column{.name = arena.text(name_)};
    if (type_ == Type::integer) {
      column.integers = arena.array(std::move(integers_));
      const bool lacks_some = std::find(is_absent_.begin(), is_absent_.end(), 1) != is_absent_.end();
      if (lacks_some) column.is_absent = arena.array(std::move(is_absent_));
    } else if (type_ == Type::real) {
      column.reals = arena.array(std::move(reals_));
    } else {
      std::vector<const char*> labels(code_by_text_.size());
      for (const auto& [text, code] : code_by_text_) labels[code] = arena.text(text);
      column.codes = arena.array(std::move(codes_));
      column.labels = arena.array(std::move(labels));
      column.label_count = code_by_text_.size();
    }
    return column;
  }

 private:
  enum class Type : std::uint8_t { integer, real, text };

  std::int32_t code_of(std::string_view text) {
    // C would cut it there, and two labels could then be the same.
    text = text.substr(0, text.find('\0'));
    if (const auto known = code_by_text_.find(text); known != code_by_text_.end()) return known->second;
    return code_by_text_.emplace(text, static_cast<std::int32_t>(code_by_text_.size())).first->second;
  }

  std::string_view name_;
  std::size_t place_;
  Type type_;
  std::vector<std::int64_t> integers_;
  std::vector<std::uint8_t> is_absent_;
  std::vector<double> reals_;
  std::vector<std::int32_t> codes_;
  std::unordered_map<std::string, std::int32_t, TextHash, std::equal_to<>> code_by_text_;
};

Result<std::vector<ColumnBuilder>> builders_for(std::string_view table, std::string_view wanted) {
  const auto all = formats::plain_columns(table, formats::References::names);
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const formats::PlainColumn& column : all) names.push_back(column.name);
  std::vector<ColumnBuilder> builders;
  for (const std::string_view name : wanted.empty() ? names : split(wanted, ',')) {
    const std::size_t place = std::find(names.begin(), names.end(), trimmed(name)) - names.begin();
    if (place == names.size()) {
      return Error{"the table " + std::string{table} + " has no column '" + printable(name) + "'",
                   suggestion_for(name, names)};
    }
    builders.emplace_back(all[place], place);
  }
  return builders;
}

}  // namespace

Result<std::unique_ptr<Made<warpglass_table>>> table_of(const Reader& reader, TimeRange range, std::string_view name,
                                                        std::string_view columns) {
  const auto known = export_table_named(name);
  if (!known) return known.error();
  auto builders = builders_for(*known, columns);
  if (!builders) return builders.error();
  auto table = std::make_unique<Made<warpglass_table>>();
  const auto add_row = [&](std::span<const formats::Cell> row) {
    for (ColumnBuilder& builder : *builders) builder.add(row);
    ++table->row_count;
    return true;
  };
  const Status read =
      formats::for_each_plain_row(ClippedReader{reader, range}, *known, formats::References::names, add_row);
  if (!read) return read.error();
  std::vector<const warpglass_column*> made;
  made.reserve(builders->size());
  for (ColumnBuilder& builder : *builders) made.push_back(table->arena.keep(builder.move_into(table->arena)));
  table->column_count = made.size();
  table->columns = table->arena.array(std::move(made));
  return table;
}

}  // namespace warpglass::api

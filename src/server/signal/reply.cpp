#include "server/signal/reply.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "server/signal/decimal_arrays.hpp"
#include "server/signal/limits.hpp"

namespace warpglass::service {
namespace {

template <class Number>
std::string_view bytes_of(std::span<const Number> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

Frame frame_sharing(const dsp::Matrix& cells) {
  return {bytes_of(cells.cells()), std::make_shared<dsp::Matrix>(cells)};
}

std::string decimals_of(std::span<const double> values) {
  std::string text = "[";
  JsonWriter items{text};
  for (const double value : values) items.value(value);
  return text + ']';
}

std::string decimals_of(std::span<const double> values, std::size_t rows) {
  if (rows == 0) return decimals_of(values);
  std::vector<std::string> lines;
  const std::size_t length = values.size() / rows;
  for (std::size_t row = 0; row < rows; ++row) lines.push_back(decimals_of(values.subspan(row * length, length)));
  return '[' + joined(lines, ",") + ']';
}

template <class Number, class Write>
void for_each_part(std::string_view name, std::span<const Number> values, bool is_complex, const Write& write) {
  if (!is_complex) return write(fmt::format("{}_real", name), values);
  std::vector<Number> part(values.size() / 2);
  for (const std::size_t offset : {0, 1}) {
    for (std::size_t at = 0; at < part.size(); ++at) part[at] = values[2 * at + offset];
    write(fmt::format("{}_{}", name, offset == 0 ? "real" : "imag"), part);
  }
}

}  // namespace

void write_parts(JsonWriter& json, const NamedArray& array) {
  for_each_part<double>(array.name, array.values, array.is_complex,
                        [&](std::string_view name, std::span<const double> part) {
                          json.raw_field(name, decimals_of(part, array.rows));
                        });
}

Status Reply::make_room(std::size_t numbers) {
  const std::size_t most = is_binary_ ? kMostBinaryResults : kMostDecimalResults;
  const double share = share_used_ + static_cast<double>(numbers) / static_cast<double>(most);
  if (share > 1) {
    return Error{
        fmt::format("a result of {} numbers would take the reply over its limit of {}",
                    format_count(static_cast<std::int64_t>(numbers)), format_count(static_cast<std::int64_t>(most))),
        is_binary_ ? "ask for less" : "ask for less, or for binary frames"};
  }
  share_used_ = share;
  return {};
}

void Reply::vector(std::string_view name, std::span<const double> values) {
  if (!is_binary_) return json_.raw_field(name, decimals_of(values));
  add_frame(name, Frame::of(std::string{bytes_of(values)}), "rf64_le", 0, values.size());
}

void Reply::vector(std::string_view name, std::span<const float> values) {
  if (!is_binary_) return add_decimals(name, values, 0);
  add_frame(name, Frame::of(std::string{bytes_of(values)}), "rf32_le", 0, values.size());
}

void Reply::matrix(std::string_view name, const dsp::Matrix& cells) {
  if (!is_binary_) return add_decimals(name, cells.cells(), cells.rows());
  add_frame(name, frame_sharing(cells), "rf32_le", cells.rows(), cells.columns());
}

void Reply::parts(const NamedArray& array) {
  if (!is_binary_) return write_parts(json_, array);
  const std::size_t columns = array.values.size() / (array.is_complex ? 2 : 1) / std::max<std::size_t>(array.rows, 1);
  add_frame(array.name, Frame::of(std::string{bytes_of<double>(array.values)}),
            array.is_complex ? "cf64_le" : "rf64_le", array.rows, columns);
}

void Reply::parts(std::string_view name, const dsp::Matrix& cells, bool is_complex) {
  if (!is_binary_) {
    return for_each_part(name, cells.cells(), is_complex, [&](std::string_view part_name, std::span<const float> part) {
      add_decimals(part_name, part, cells.rows());
    });
  }
  add_frame(name, frame_sharing(cells), is_complex ? "cf32_le" : "rf32_le", cells.rows(),
            cells.columns() / (is_complex ? 2 : 1));
}

Message Reply::finish() {
  frames_.front() = Frame::of(std::move(text_));
  return std::move(frames_);
}

void Reply::add_frame(std::string_view name, Frame frame, std::string_view format, std::size_t rows,
                      std::size_t columns) {
  json_.object(name, [&] {
    json_.field("frame", frames_.size());
    json_.field("format", format);
    json_.array("shape", [&] {
      if (rows != 0) json_.value(rows);
      json_.value(columns);
    });
  });
  frames_.push_back(std::move(frame));
}

void Reply::add_decimals(std::string_view name, std::span<const float> values, std::size_t rows) {
  json_.raw_field(name, "");
  append_floats(text_, values, rows == 0 ? 0 : values.size() / rows);
}

}  // namespace warpglass::service

#include "server/signal/request_arrays.hpp"

#include <fmt/core.h>

#include "engine/signal/capture_samples.hpp"
#include "server/signal/decimal_arrays.hpp"
#include "server/signal/fields.hpp"

namespace warpglass::service {
namespace {

using formats::NumberArray;

Result<NumberArray> read_decimals(const Request& request, const JsonValue& value, const std::string& name) {
  const DecimalText* text = request.decimal_text(value);
  if (text == nullptr)
    return Error{name + " must be an array of numbers", value.is_object() ? "a typed array needs Array.from" : ""};
  NumberArray array{.rows = text->rows.size()};
  for (std::size_t row = 0; row < array.rows; ++row) {
    const std::string row_name = text->is_nested ? fmt::format("{}[{}]", name, row) : name;
    if (const Status read = parse_floats(text->rows[row], row_name, array.floats); !read) return read.error();
    if (row == 0) array.columns = array.floats.size();
    if (const std::size_t length = array.floats.size() - row * array.columns; length != array.columns)
      return Error{fmt::format("{} has {} numbers, but the rows before it have {}", row_name, length, array.columns)};
  }
  return array;
}

std::string size_of(const NumberArray& array) {
  return array.rows == 1 ? std::to_string(array.columns) : fmt::format("{} by {}", array.rows, array.columns);
}

}  // namespace

bool RequestArray::is_in(const JsonValue& object, std::string_view name) {
  return object[fmt::format("{}_real", name)].is_given() || object[name].is_object();
}

Result<RequestArray> RequestArray::read(const Request& request, const JsonValue& object, std::string_view name) {
  const std::string real_name = fmt::format("{}_real", name);
  const std::string imag_name = fmt::format("{}_imag", name);
  if (!is_in(object, name))
    return Error{fmt::format("{} is missing", name),
                 fmt::format("give {}, or describe a frame under {}", real_name, name)};
  if (!object[real_name].is_given()) return of_frame(request, object[name], name);

  auto real = read_decimals(request, object[real_name], real_name);
  if (!real) return real.error();
  if (!object[imag_name].is_given()) return RequestArray{std::move(*real)};
  const auto imag = read_decimals(request, object[imag_name], imag_name);
  if (!imag) return imag.error();
  if (real->rows != imag->rows || real->columns != imag->columns) {
    return Error{fmt::format("{} and {} differ in length: {} and {} numbers", real_name, imag_name, size_of(*real),
                             size_of(*imag))};
  }
  NumberArray both{std::vector<float>(2 * real->floats.size()), real->rows, real->columns, true};
  for (std::size_t at = 0; at < real->floats.size(); ++at) {
    both.floats[2 * at] = real->floats[at];
    both.floats[2 * at + 1] = imag->floats[at];
  }
  return RequestArray{std::move(both)};
}

Result<RequestArray> RequestArray::of_frame(const Request& request, const JsonValue& description,
                                            std::string_view name) {
  Fields fields{description, name};
  const std::size_t index = fields.count("frame", 1, 1 << 20).value_or(1);
  const auto type = formats::sample_type_named(fields.text("format").value_or("cf32_le"));
  const auto shape = fields.counts("shape");
  if (!fields.status()) return fields.status().error();
  if (!type) return type.error();
  if (index >= request.frames().size()) {
    return Error{fmt::format("{} names frame {}, but the last is frame {}", name, index, request.frames().size() - 1),
                 "the JSON is frame 0"};
  }
  const std::string_view bytes = request.frames()[index].bytes;
  if (bytes.size() % type->bytes() != 0) {
    return Error{fmt::format("frame {} has {} bytes, which is not a whole number of {} samples of {} bytes", index,
                             bytes.size(), type->name(), type->bytes())};
  }
  if (!shape) return RequestArray{bytes, *type, 1};
  const std::size_t count = bytes.size() / type->bytes();
  const std::size_t rows = shape->size() == 2 ? shape->front() : 1;
  if (shape->empty() || shape->size() > 2 || rows == 0 || count % rows != 0 || count / rows != shape->back())
    return Error{fmt::format("the shape of {} must be one or two sizes that multiply to its {} samples", name, count)};
  return RequestArray{bytes, *type, rows};
}

RequestArray::RequestArray(std::string_view stored, formats::SampleType type, std::size_t rows)
    : stored_(stored), type_(type), rows_(rows) {
  if (stored.empty() || !stored_format_of(type)) convert();
}

void RequestArray::convert() {
  const std::size_t count = stored_.size() / type_.bytes();
  floats_ = {std::vector<float>(2 * count), rows_, count / rows_, true};
  formats::convert_samples(type_, std::nullopt, stored_.data(), type_.bytes(),
                           {reinterpret_cast<dsp::Complex*>(floats_.floats.data()), count});
  if (!type_.is_complex) floats_.drop_imaginary_parts();
  stored_ = {};
}

dsp::Samples RequestArray::samples() const {
  if (!stored_.empty()) return {std::as_bytes(std::span{stored_}), *stored_format_of(type_)};
  return {std::as_bytes(std::span{floats_.floats}), {.is_complex = floats_.is_complex}};
}

dsp::MatrixView RequestArray::matrix() {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(stored_.data()) % alignof(float) == 0;
  if (!stored_.empty() && (type_.kind != formats::SampleType::Kind::floating || !is_aligned)) convert();
  if (stored_.empty()) return view_of(floats_);
  return {{reinterpret_cast<const float*>(stored_.data()), stored_.size() / sizeof(float)},
          rows_,
          stored_.size() / type_.bytes() / rows_,
          type_.is_complex};
}

}  // namespace warpglass::service

#include "cli/signal/planes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/decimal.hpp"
#include "base/units.hpp"
#include "formats/captures/npy.hpp"

namespace warpglass::cli {
namespace {

// A float has fewer digits than the double that JsonWriter would print.
void append_floats(std::string& text, std::span<const float> values) {
  text += '[';
  for (const float& value : values) {
    if (&value != values.data()) text += ',';
    text += std::isfinite(value) ? fmt::to_string(value) : "null";
  }
  text += ']';
}

chart::Range edges_of(const dsp::Axis& axis) { return {axis.first - axis.step / 2, axis[axis.count] - axis.step / 2}; }

}  // namespace

void write_floats(JsonWriter& json, std::string_view name, std::span<const float> values) {
  std::string text;
  append_floats(text, values);
  json.raw_field(name, text);
}

void write_axis(JsonWriter& json, std::string_view name, const dsp::Axis& axis) {
  json.array(name, [&] {
    for (std::size_t index = 0; index < axis.count; ++index) json.value(round_to_digits(axis[index], 13));
  });
}

void write_plane(JsonWriter& json, std::string_view name, const dsp::Matrix& plane) {
  json.raw_field("shape", fmt::format("[{},{}]", plane.rows(), plane.columns()));
  std::string text = "[";
  for (std::size_t row = 0; row < plane.rows(); ++row) {
    if (row > 0) text += ',';
    append_floats(text, plane.row(row));
  }
  json.raw_field(name, text += ']');
}

std::string npy_of_plane(const dsp::Matrix& plane) {
  return formats::npy_file(plane.cells(), {plane.rows(), plane.columns()});
}

double decibels(double power) { return 10 * std::log10(std::max(power, 1e-30)); }

std::vector<std::size_t> highest_peaks(std::span<const float> values, std::size_t most, std::size_t apart) {
  std::vector<std::size_t> tops;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] > 0 && (at == 0 || values[at] > values[at - 1]) &&
        (at + 1 == values.size() || values[at] >= values[at + 1]))
      tops.push_back(at);
  }
  std::stable_sort(tops.begin(), tops.end(), [&](std::size_t a, std::size_t b) { return values[a] > values[b]; });
  std::vector<std::size_t> peaks;
  for (const std::size_t top : tops) {
    if (peaks.size() == most) break;
    const auto is_near = [&](std::size_t peak) { return std::max(peak, top) - std::min(peak, top) < apart; };
    if (std::none_of(peaks.begin(), peaks.end(), is_near)) peaks.push_back(top);
  }
  return peaks;
}

chart::Axis hertz_axis(const SignalInput& input, const std::string& label) {
  if (!input.info.sample_rate_hz) return {.label = label + ", cycles per sample"};
  return {.label = label, .unit = "Hz"};
}

chart::Axis frequency_axis(const SignalInput& input) {
  const double tuning = input.tuning_at(input.range.first);
  const bool is_of_all = tuning != 0 && tuning == input.tuning_at(input.range.end() - 1);
  return hertz_axis(input, is_of_all ? "Frequency from " + exact_frequency(tuning) : "Frequency");
}

chart::Axis time_axis(const SignalInput& input) {
  if (!input.info.sample_rate_hz) return {.label = "Sample"};
  return {.scale = chart::Scale::elapsed, .label = "Time"};
}

PlanePicture::PlanePicture(const dsp::Matrix& plane, const dsp::Axis& rows, const dsp::Axis& columns, Shading shading,
                           float most_decibels)
    : values_(plane.cells().size()),
      map_{.columns = plane.rows(), .x_extent = edges_of(rows), .y_extent = edges_of(columns)} {
  for (std::size_t row = 0; row < plane.rows(); ++row) {
    for (std::size_t column = 0; column < plane.columns(); ++column) {
      const float value = plane.row(row)[column];
      values_[column * plane.rows() + row] = shading == Shading::decibels ? static_cast<float>(decibels(value)) : value;
    }
  }
  // The colours go to what stands above the bulk, and not to the depths of the noise.
  std::vector<float> sorted = values_;
  const auto low = sorted.begin() + std::ssize(sorted) / 5;
  std::nth_element(sorted.begin(), low, sorted.end());
  const float top = *std::max_element(low, sorted.end());
  const float bottom = shading == Shading::decibels ? std::max(*low, top - most_decibels) : 0;
  if (top > bottom) map_.colours = {bottom, top};
}

chart::HeatMap PlanePicture::heat_map(chart::Axis across, chart::Axis up, chart::Axis value) const {
  chart::HeatMap map = map_;
  map.values = values_;
  map.x = std::move(across);
  map.y = std::move(up);
  map.value = std::move(value);
  return map;
}

std::string plane_text(const SignalInput& input, const dsp::Matrix& plane, const dsp::Axis& time,
                       const dsp::Axis& frequency) {
  const auto cells = plane.cells();
  const auto top = static_cast<std::size_t>(std::max_element(cells.begin(), cells.end()) - cells.begin());
  return fmt::format(
      "{} times, {} apart, by {} frequencies, {} apart.\nThe highest is {:.1f} dB, at time {} and frequency {}.\n",
      format_count(static_cast<std::int64_t>(plane.rows())), input.time_text(time.step),
      format_count(static_cast<std::int64_t>(plane.columns())), input.frequency_text(frequency.step),
      decibels(cells[top]), input.time_text(time[top / plane.columns()]),
      input.frequency_text(frequency[top % plane.columns()]));
}

}  // namespace warpglass::cli

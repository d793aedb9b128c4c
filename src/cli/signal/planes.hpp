#pragma once

// Arrays and planes of results, as JSON and as charts.

#include "base/json_writer.hpp"
#include "chart/chart.hpp"
#include "cli/signal/input.hpp"
#include "signal/matrix.hpp"

namespace warpglass::cli {

void write_floats(JsonWriter& json, std::string_view name, std::span<const float> values);
void write_axis(JsonWriter& json, std::string_view name, const dsp::Axis& axis);
// An array of rows, and "shape".
void write_plane(JsonWriter& json, std::string_view name, const dsp::Matrix& plane);
std::string npy_of_plane(const dsp::Matrix& plane);

double decibels(double power);
// The places of the highest local maxima, the highest first.
std::vector<std::size_t> highest_peaks(std::span<const float> values, std::size_t most, std::size_t apart);

chart::Axis hertz_axis(const SignalInput& input, const std::string& label);
// Its label says what it is relative to.
chart::Axis frequency_axis(const SignalInput& input);
chart::Axis time_axis(const SignalInput& input);

// A transform's rows run across the picture, and its frequencies up it.
class PlanePicture {
 public:
  enum class Shading : std::uint8_t { linear, decibels };

  PlanePicture(const dsp::Matrix& plane, const dsp::Axis& rows, const dsp::Axis& columns, Shading shading,
               float most_decibels = 80);
  // It borrows the values from this.
  chart::HeatMap heat_map(chart::Axis across, chart::Axis up, chart::Axis value) const;

 private:
  std::vector<float> values_;
  chart::HeatMap map_;
};

// "Highest at 1.20 ms and 12.5 kHz", and the plane's size.
std::string plane_text(const SignalInput& input, const dsp::Matrix& plane, const dsp::Axis& time,
                       const dsp::Axis& frequency);

}  // namespace warpglass::cli

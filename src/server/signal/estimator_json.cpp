#include "server/signal/estimator_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/near_name.hpp"

namespace warpglass::service {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// A measurement's name, then its sigma's.
constexpr std::array<std::string_view, 9> kSensorFields{
    "east_m",      "north_m",           "up_m",     "arrival_s",     "arrival_sigma_s",
    "bearing_deg", "bearing_sigma_deg", "power_db", "power_sigma_db"};

class SensorReader {
 public:
  Result<dsp::SensorReport> read(const formats::NamedNumbers& record) {
    record_ = &record;
    problem_.reset();
    dsp::SensorReport sensor{
        .position = {required("east_m"), required("north_m"), static_cast<double>(find("up_m").value_or(0))}};
    // Seconds since 1970 leave a double no room for nanoseconds, so the first time comes off while they are wider.
    if (!time_origin_) time_origin_ = find("arrival_s");
    sensor.arrival_s = measured("arrival_s", "arrival_sigma_s", time_origin_.value_or(0), 1);
    sensor.bearing_rad = measured("bearing_deg", "bearing_sigma_deg", 0, kRadiansPerDegree);
    sensor.power_db = measured("power_db", "power_sigma_db", 0, 1);
    if (problem_) return *problem_;
    return sensor;
  }

 private:
  std::optional<long double> find(std::string_view name) {
    const auto found = record_->fields.find(name);
    if (found == record_->fields.end()) return std::nullopt;
    if (!found->second.value && !problem_)
      problem_ = Error{fmt::format("{}: {} is {}, not a finite number", record_->place, name, found->second.written)};
    return found->second.value;
  }

  double required(std::string_view name) {
    const auto value = find(name);
    if (!value && !problem_) problem_ = Error{fmt::format("{} has no {}", record_->place, name)};
    return static_cast<double>(value.value_or(0));
  }

  std::optional<dsp::Measured> measured(std::string_view name, std::string_view sigma_name, long double origin,
                                        double scale) {
    const auto value = find(name);
    if (!value) return std::nullopt;
    return dsp::Measured{static_cast<double>(*value - origin) * scale, required(sigma_name) * scale};
  }

  const formats::NamedNumbers* record_ = nullptr;
  std::optional<long double> time_origin_;
  std::optional<Error> problem_;
};

// Other fields are the user's own, but one such as "bearing" or "arrival_ns" is a measurement that would be lost.
Status check_field_names(const formats::NamedNumbers& record) {
  for (const auto& field : record.fields) {
    const std::string& name = field.first;
    const auto is_like = [&](std::string_view known) { return name.starts_with(known.substr(0, known.find('_'))); };
    const auto is_known = std::count(kSensorFields.begin(), kSensorFields.end(), name) > 0;
    if (!is_known && field.second.value && std::any_of(kSensorFields.begin(), kSensorFields.end(), is_like))
      return Error{fmt::format("{}: {} is not a field that we know", record.place, name),
                   suggestion_for(name, kSensorFields)};
  }
  return {};
}

NamedArray array_of(std::string_view name, const std::vector<std::complex<double>>& values, bool is_complex,
                    std::size_t rows) {
  NamedArray array{name, {}, is_complex, rows};
  for (const std::complex<double> value : values) {
    array.values.push_back(value.real());
    if (is_complex) array.values.push_back(value.imag());
  }
  return array;
}

void write_fix(JsonWriter& json, const dsp::Fix& fix) {
  json.field("east_m", fix.position.east);
  json.field("north_m", fix.position.north);
  json.field("up_m", fix.position.up);
  json.object("ellipse", [&] {
    json.field("semi_major_m", fix.ellipse.semi_major_m);
    json.field("semi_minor_m", fix.ellipse.semi_minor_m);
    json.field("bearing_deg", fix.ellipse.bearing_rad / kRadiansPerDegree);
  });
  json.object("covariance_m2", [&] {
    constexpr std::array kAxes{"east", "north", "up"};
    for (std::size_t row = 0; row < kAxes.size(); ++row) {
      for (std::size_t column = row; column < kAxes.size(); ++column)
        json.field(fmt::format("{}_{}", kAxes[row], kAxes[column]), fix.covariance[row][column]);
    }
  });
  json.field("reference_power_db", fix.reference_power_db);
  json.field("chi_squared", fix.chi_squared);
  json.field("converged", fix.converged);
}

}  // namespace

Result<std::vector<dsp::SensorReport>> sensors_of(const std::vector<formats::NamedNumbers>& records) {
  std::vector<dsp::SensorReport> sensors;
  SensorReader reader;
  for (const formats::NamedNumbers& record : records) {
    if (const Status named = check_field_names(record); !named) return named.error();
    const auto sensor = reader.read(record);
    if (!sensor) return sensor.error();
    sensors.push_back(*sensor);
  }
  return sensors;
}

void write_ran(JsonWriter& json, const dsp::Ran& ran) {
  json.field("device", name_of(ran.device));
  if (!ran.notice.empty()) json.field("notice", ran.notice);
}

void write_lasso(JsonWriter& json, const dsp::LassoSolution& solution) {
  json.field("converged", solution.converged);
  json.field("iterations", solution.iterations);
  json.field("nonzeros", solution.nonzeros);
  json.field("lambda", solution.lambda);
  json.field("lambda_max", solution.lambda_max);
  json.field("objective", solution.objective);
  json.field("gap", solution.gap);
  json.field("lipschitz", solution.lipschitz);
  write_ran(json, solution.ran);
}

void write_separation(JsonWriter& json, const dsp::Separation& separation) {
  json.field("converged", separation.converged);
  json.field("iterations", separation.rounds);
  write_ran(json, separation.ran);
}

std::vector<NamedArray> arrays_of(const dsp::Separation& separation) {
  return {array_of("unmixing", separation.unmixing, separation.is_complex, separation.sources.rows()),
          array_of("mixing", separation.mixing, separation.is_complex, separation.means.size()),
          array_of("means", separation.means, separation.is_complex, 0)};
}

void write_location(JsonWriter& json, const dsp::Location& location) {
  write_fix(json, location.fixes.front());
  json.field("degrees_of_freedom", location.degrees_of_freedom);
  json.field("consistent", location.is_consistent);
  json.objects("alternatives", std::span{location.fixes}.subspan(1),
               [&](const dsp::Fix& fix) { write_fix(json, fix); });
}

}  // namespace warpglass::service

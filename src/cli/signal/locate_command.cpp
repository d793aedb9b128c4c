#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"
#include "server/signal/estimator_json.hpp"

namespace warpglass::cli {
namespace {

std::string fix_text(const dsp::Fix& fix, int degrees_of_freedom) {
  std::string text = fmt::format("{:.1f} m east, {:.1f} m north", fix.position.east, fix.position.north);
  if (const double variance = fix.covariance[2][2]; variance > 0)
    text += fmt::format(", {:.1f} m up (sigma {:.1f} m)", fix.position.up, std::sqrt(variance));
  text +=
      fmt::format("\n  95% ellipse  semi-axes of {:.1f} m and {:.1f} m, the longer at {:.0f}° from north\n",
                  fix.ellipse.semi_major_m, fix.ellipse.semi_minor_m, fix.ellipse.bearing_rad * 180 / std::numbers::pi);
  if (fix.reference_power_db) text += fmt::format("  Power        {:.1f} dB at 1 m\n", *fix.reference_power_db);
  return text + fmt::format("  Chi-squared  {:.2f}, where {} is expected\n", fix.chi_squared, degrees_of_freedom);
}

std::string location_text(const dsp::Location& location) {
  std::string text;
  for (const dsp::Fix& fix : location.fixes)
    text +=
        (text.empty() ? "The emitter is at " : "Or, fitting as well, at ") + fix_text(fix, location.degrees_of_freedom);
  return text;
}

std::string location_json(const dsp::Location& location) {
  return json_object([&](JsonWriter& json) { service::write_location(json, location); }) + '\n';
}

class LocateCommand final : public Command {
 public:
  Usage usage() const override {
    return {
        .name = "signal locate",
        .operands = "SENSORS",
        .summary = "An emitter's position and error ellipse, from times of arrival, bearings and powers",
        .examples =
            "SENSORS is CSV with a row for each sensor, or a JSON array of objects. Each has east_m, north_m and\n"
            "perhaps up_m, and any of these pairs: arrival_s and arrival_sigma_s, bearing_deg and bearing_sigma_deg,\n"
            "power_db and power_sigma_db.\n\n"
            "  warpglass signal locate sensors.csv --path-loss-exponent 2.7",
        .least_operands = 1,
        .most_operands = 1};
  }

  std::vector<Option> options() override {
    const auto any_number = number_between(-1e12, 1e12);
    return {option("--up", "METRES", "The emitter's height (0)", up_, any_number),
            flag("--estimate-height", "Solve for the height too", estimates_height_),
            option("--path-loss-exponent", "N", "Power falls by 10 N dB over ten times the range (2)",
                   problem_.path_loss_exponent, number_between(0.1, 10)),
            option("--reference-power", "DB", "The power at 1 m (estimated)", problem_.reference_power_db, any_number),
            flag("--json", "Print the result as JSON", json_)};
  }

  Result<int> run(const std::vector<std::string>& files) override {
    if (up_ && estimates_height_) return Error{"give --up or --estimate-height, not both"};
    problem_.emitter_up = estimates_height_ ? std::nullopt : std::optional{up_.value_or(0)};
    const auto records = formats::read_named_numbers(files.front(), "sensor", "east_m");
    if (!records) return records.error();
    auto sensors = service::sensors_of(*records);
    if (!sensors) return sensors.error().while_doing(files.front());
    problem_.sensors = std::move(*sensors);

    const auto location = dsp::locate(problem_);
    if (!location) return location.error();
    const Status shown = print(json_ ? location_json(*location) : location_text(*location));
    if (!shown) return shown.error();
    if (!location->is_consistent) {
      remark("warning", {"the measurements disagree by more than their sigmas allow, so the ellipse is too small",
                         "look for a wrong unit, a reflection or a wrong height, or raise the sigmas"});
    }
    if (location->fixes.front().converged) return kDone;
    remark("warning", {"the search had not settled after 100 steps"});
    return kGateFailed;
  }

 private:
  dsp::LocateProblem problem_;
  std::optional<double> up_;
  bool estimates_height_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> signal_locate_command() { return std::make_unique<LocateCommand>(); }

}  // namespace warpglass::cli

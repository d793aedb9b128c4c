#include <fmt/core.h>

#include <cmath>

#include "analysis/findings/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// No fix takes away all of a step: something still has to be launched.
constexpr double kMostSpeedup = 100;
// What pinned copies reach over 16 lanes of the PCIe generation that each architecture came with.
constexpr double kPcie3 = 12e9;
constexpr double kPcie4 = 24e9;
constexpr double kPcie5 = 50e9;
constexpr std::int64_t kBytesThatShowARate = 16 << 20;

double steps_in(const Facts& facts) { return facts.steps ? static_cast<double>(facts.steps->count) : 1; }
std::string_view unit_of(const Facts& facts) { return facts.steps ? "a step" : "in all"; }

}  // namespace

TracedRun::TracedRun(const Facts& all, const IdleFacts& of_device)
    : facts(all), judged(all.judged.value()), device(of_device) {}

Duration TracedRun::exposed(CopyClass copies) const {
  double all = 0;
  device.copies.for_each([&](CopyClass, const CopyShare& share) { all += seconds(share.time); });
  return all > 0 ? scaled(judged.time.exposed_copy, seconds(device.copies[copies].time) / all) : Duration{};
}

double TracedRun::pinned_bytes_per_second() const {
  const Device& card = facts.totals.device(judged.device)->device;
  if (card.measured.upload_bytes_per_second > 0) return static_cast<double>(card.measured.upload_bytes_per_second);
  const CopyShare& pinned = device.copies[CopyClass::large];
  if (pinned.bytes >= kBytesThatShowARate * std::max<std::int64_t>(pinned.count, 1) && pinned.time > Duration{}) {
    return static_cast<double>(pinned.bytes) / seconds(pinned.time);
  }
  return card.limits.compute_major >= 9 ? kPcie5 : card.limits.compute_major == 8 ? kPcie4 : kPcie3;
}

std::optional<Finding> TracedRun::finding(Cause cause, Duration saved) const {
  const double speedup = 1 / std::max(1 - fraction(saved, judged.wall()), 1 / kMostSpeedup);
  if (speedup < kLeastSpeedup) return std::nullopt;
  return Finding{.cause = cause, .speedup = speedup, .device = judged.device};
}

std::string TracedRun::share(Duration part) const {
  const std::string percent = whole_percent(fraction(part, judged.wall()));
  if (!facts.steps) return fmt::format("{} of this {} run", percent, format_duration(judged.wall()));
  return fmt::format("{} of each {} step", percent, format_duration(facts.steps->times.mean));
}

std::string TracedRun::each(Duration total) const {
  return fmt::format("{} {}", format_duration(scaled(total, 1 / steps_in(facts))), unit_of(facts));
}

std::string TracedRun::each(std::int64_t count, std::string_view one, std::string_view many) const {
  const double rate = static_cast<double>(count) / steps_in(facts);
  if (count > 0 && rate < 0.75) return fmt::format("{} in {:.0f} steps", count_of(count, one, many), steps_in(facts));
  return fmt::format("{} {}", count_of(std::llround(rate), one, many), unit_of(facts));
}

std::string TracedRun::each_in_bytes(std::int64_t bytes) const {
  return fmt::format("{} {}", format_bytes(bytes / (facts.steps ? facts.steps->count : 1)), unit_of(facts));
}

std::string in_place(const std::optional<CodeLine>& where) { return where ? ", in " + describe(*where) : ""; }

std::string whole_percent(double share) {
  return share >= 0.995 && share < 1 ? "over 99%" : fmt::format("{:.0f}%", 100 * share);
}

}  // namespace warpglass

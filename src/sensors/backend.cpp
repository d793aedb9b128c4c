#include "sensors/backend.hpp"

#include <utility>

namespace warpglass {
namespace {

class FixedState : public DeviceReader {
 public:
  FixedState(DeviceState state, Error trouble) : state_(state), trouble_(std::move(trouble)) {}

  void read(Round& round) override {
    round.state = state_;
    round.trouble = trouble_;
  }

 private:
  DeviceState state_;
  Error trouble_;
};

}  // namespace

void Round::put(Sensor sensor, const Answer& answer, Origin origin) {
  if (has(sensor) || !interest_.sensors.has(sensor)) return;
  const bool is_first = !was_asked(sensor);
  asked_.set(index_of(sensor));
  if (!answer) {
    // That one source lacks a sensor says less than why another failed to give it.
    if (is_first || answer.error() != Absent::unsupported) readings[sensor] = answer.error();
  } else if (info_of(sensor).range.holds(*answer)) {
    readings[sensor] = Measurement{*answer, time, origin};
  } else {
    readings[sensor] = Absent::impossible;
    ++discarded;
  }
}

FoundDevice unreadable_device(DeviceIdentity identity, DeviceState state, Error trouble) {
  return {.identity = std::move(identity), .state = state, .open = [state, why = std::move(trouble)] {
            return std::make_unique<FixedState>(state, why);
          }};
}

Answer RateMeter::rate(const Answer& total, Time time) {
  const auto before = std::exchange(total_, total ? std::optional{*total} : std::nullopt);
  const Duration interval = time - std::exchange(time_, time);
  if (!total) return total;
  if (!before || *total < *before || interval <= Duration{}) return Absent::not_sampled;
  return (*total - *before) / seconds(interval);
}

}  // namespace warpglass

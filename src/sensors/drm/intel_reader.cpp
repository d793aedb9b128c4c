#include <algorithm>

#include "base/decimal.hpp"
#include "sensors/drm/card.hpp"

namespace warpglass::drm {
namespace {

// Under the card's folder.
struct Files {
  const char* clock;
  const char* highest_clock;
  const char* idle_ms;
  const char* throttle_status;
  const char* throttle_reason;  // the start of each one's name
};
constexpr Files kI915{"/gt_act_freq_mhz", "/gt_RP0_freq_mhz", "/gt/gt0/rc6_residency_ms",
                      "/gt/gt0/throttle_reason_status", "/gt/gt0/throttle_reason_"};
constexpr Files kXe{"/device/tile0/gt0/freq0/act_freq", "/device/tile0/gt0/freq0/rp0_freq",
                    "/device/tile0/gt0/gtidle/idle_residency_ms", "/device/tile0/gt0/freq0/throttle/status",
                    "/device/tile0/gt0/freq0/throttle/reason_"};

struct Reason {
  const char* name;
  unsigned bit;
};
constexpr auto kReasons = std::to_array<Reason>({{"pl1", kThrottledByPowerCap},
                                                 {"pl2", kThrottledByPowerCap},
                                                 {"pl4", kThrottledByPowerCap},
                                                 {"vr_tdc", kThrottledByPowerCap},
                                                 {"thermal", kThrottledForHeat},
                                                 {"ratl", kThrottledForHeat},
                                                 {"vr_thermalert", kThrottledForHeat},
                                                 {"prochot", kThrottledByHardware}});

class IntelReader : public CardReader {
 public:
  using CardReader::CardReader;

 private:
  bool needs_usage_for_sensors() const override { return true; }

  void take_usage(Usage& usage, Round& round) override {
    if (usage.busy_pct) round.put(Sensor::busy, *usage.busy_pct, Origin::fdinfo);
    round.put(Sensor::decoder_busy, usage.video_pct ? Answer{*usage.video_pct} : Absent::not_sampled, Origin::fdinfo);
    // The driver tells the card's own total only through an ioctl that needs CAP_PERFMON.
    round.put(Sensor::memory_used, usage.memory_bytes ? Answer{*usage.memory_bytes} : Absent::no_permission,
              Origin::fdinfo);
  }

  void read_sensors(Round& round) override {
    round.put(Sensor::sm_clock, number_in(files_.clock), Origin::sysfs);
    if (round.wants(Sensor::sm_clock_max, kRarePeriod))
      round.put(Sensor::sm_clock_max, number_in(files_.highest_clock), Origin::sysfs);
    if (round.is_due(kSteadyPeriod)) round.put(Sensor::throttle_reasons, throttle_reasons(), Origin::sysfs);
    if (round.is_due_for_rate()) round.put(Sensor::busy, awake_pct(round.time), Origin::sysfs);
  }

  // Stands in for the activity while no client can be seen. A count that stands still says nothing: it does so too when
  // the idle state is turned off.
  Answer awake_pct(Time time) {
    const Answer idle = idle_.rate(divided(number_in(files_.idle_ms), 1000), time);
    if (!idle) return idle;
    return *idle == 0 ? Absent::not_sampled : Answer{round_to_digits(100 * std::max(1 - *idle, 0.0), 3)};
  }

  Answer throttle_reasons() const {
    const Answer status = number_in(files_.throttle_status);
    if (!status || *status == 0) return status;
    unsigned bits = 0;
    for (const Reason& reason : kReasons) {
      const Answer is_on = number_in(std::string(files_.throttle_reason) + reason.name);
      if (is_on && *is_on != 0) bits |= reason.bit;
    }
    return static_cast<double>(bits);
  }

  Answer number_in(const std::string& name) const { return attribute_number(card().folder + name); }

  Files files_ = card().identity.driver == "xe" ? kXe : kI915;
  RateMeter idle_;
};

}  // namespace

std::unique_ptr<DeviceReader> intel_reader(Card card) { return std::make_unique<IntelReader>(std::move(card)); }

}  // namespace warpglass::drm

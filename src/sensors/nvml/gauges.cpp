#include "sensors/nvml/gauges.hpp"

#include <bit>

#include "base/text.hpp"

namespace warpglass::nvml {
namespace {

constexpr Duration kUtilizationPeriod = std::chrono::milliseconds{200};
constexpr unsigned kMostNvLinks = 36;

template <class Value, class... Arguments, class... Given>
Answer ask(const Api::Call<Arguments...>& call, Given... given) {
  Value value{};
  if (const int code = call(given..., &value)) return absence_for(code);
  return static_cast<double>(value);
}

template <auto Call, unsigned... Which>
Answer of_board(const Gpu& gpu) {
  return ask<unsigned>((*gpu.api).*Call, gpu.board, Which...);
}

template <Field Which>
Answer of_field(const Gpu& gpu) {
  return read_field(gpu, Which);
}

template <Field First, Field Second>
Answer sum_of_fields(const Gpu& gpu) {
  const Answer first = read_field(gpu, First);
  if (!first) return first;
  const Answer second = read_field(gpu, Second);
  return second ? Answer{*first + *second} : second;
}

template <auto Read, std::int64_t Divisor>
Answer over(const Gpu& gpu) {
  return divided(Read(gpu), Divisor);
}

template <unsigned Utilization::*Share>
Answer utilization(const Gpu& gpu) {
  Utilization both;
  if (const int code = gpu.api->utilization(gpu.handle, &both)) return absence_for(code);
  return static_cast<double>(both.*Share);
}

template <auto Call>
Answer video_utilization(const Gpu& gpu) {
  unsigned percent = 0;
  unsigned period_us = 0;
  if (const int code = ((*gpu.api).*Call)(gpu.handle, &percent, &period_us)) return absence_for(code);
  return static_cast<double>(percent);
}

Answer power_mw(const Gpu& gpu) {
  const Answer instant = read_field(gpu, Field::instant_power_mw);
  return instant ? instant : of_board<&Api::mean_power_mw>(gpu);
}

Answer energy_mj(const Gpu& gpu) { return ask<std::uint64_t>(gpu.api->energy_mj, gpu.board); }

Answer throttle_reasons(const Gpu& gpu) {
  const Api& api = *gpu.api;
  return ask<std::uint64_t>(api.clock_event_reasons.exists() ? api.clock_event_reasons : api.throttle_reasons,
                            gpu.board);
}

// Cards with no such sensor may answer 0.
Answer memory_temperature(const Gpu& gpu) {
  const Answer degrees = read_field(gpu, Field::memory_temperature);
  return degrees && *degrees == 0 ? Absent::unsupported : degrees;
}

// Newer GPUs give "T.Limit": a margin that falls as they heat, with thresholds that are margins too (slowdown at -2).
Answer thermal_margin(const Gpu& gpu) {
  if (MarginTemperature margin; gpu.api->margin_temperature(gpu.board, &margin) == 0) {
    if (const Answer slowdown = read_field(gpu, Field::slowdown_margin)) return margin.degrees - *slowdown;
  }
  const Answer limit = of_board<&Api::temperature_threshold, kSlowdownThreshold>(gpu);
  if (!limit) return limit;
  if (!info_of(Sensor::temperature_limit).range.holds(*limit)) return Absent::unsupported;
  const Answer degrees = of_board<&Api::temperature, kDieTemperature>(gpu);
  return degrees ? Answer{*limit - *degrees} : degrees;
}

Answer performance_state(const Gpu& gpu) {
  constexpr double kUnknown = 32;
  const Answer state = of_board<&Api::performance_state>(gpu);
  return state && *state == kUnknown ? Absent::unsupported : state;
}

Answer remap_pending(const Gpu& gpu) {
  const Answer rows = read_field(gpu, Field::remap_pending);
  return rows ? rows : read_field(gpu, Field::retirement_pending);
}

Answer sram_worn(const Gpu& gpu) {
  SramStatus status;
  if (const int code = gpu.api->sram_status(gpu.board, &status)) return absence_for(code);
  return status.is_past_threshold != 0 ? 1.0 : 0.0;
}

Answer nvlinks(const Gpu& gpu) {
  const Answer count = read_field(gpu, Field::nvlink_count);
  return count && (*count == 0 || *count > kMostNvLinks) ? Absent::unsupported : count;
}

Answer nvlinks_up(const Gpu& gpu) {
  const Answer count = nvlinks(gpu);
  if (!count) return count;
  Answer up = Absent::unsupported;
  for (unsigned link = 0; link < *count; ++link) {
    const Answer state = ask<unsigned>(gpu.api->nvlink_state, gpu.board, link);
    if (state) up = (up ? *up : 0) + (*state == 1 ? 1 : 0);
  }
  return up;
}

// Newer GPUs count for each link, and have no total.
Answer nvlink_errors(const Gpu& gpu) {
  const Answer count = nvlinks(gpu);
  Answer sum = Absent::unsupported;
  for (unsigned link = 0; count && link < *count; ++link) {
    if (const Answer errors = read_field(gpu, Field::nvlink_crc_errors_of_link, link)) sum = (sum ? *sum : 0) + *errors;
  }
  return sum ? sum : read_field(gpu, Field::nvlink_crc_errors);
}

bool has_early_field_numbers(const Gpu& gpu) {
  constexpr double kRenumberingDriver = 580;
  std::array<char, kTextBytes + 1> version{};
  if (gpu.api->driver_version(version.data(), kTextBytes) != 0) return false;
  return leading_number(split(version.data(), '.').front()).value_or(kRenumberingDriver) < kRenumberingDriver;
}

Answer thermal_throttle_ns(const Gpu& gpu) {
  return read_field(gpu, has_early_field_numbers(gpu) ? Field::thermal_cap_ns : Field::software_thermal_ns);
}

Answer hardware_throttle_ns(const Gpu& gpu) {
  return has_early_field_numbers(gpu)
             ? sum_of_fields<Field::early_hardware_thermal_ns, Field::early_power_brake_ns>(gpu)
             : sum_of_fields<Field::hardware_thermal_ns, Field::power_brake_ns>(gpu);
}

template <Field Which>
Answer nvlink_bytes(const Gpu& gpu) {
  return scaled(read_field(gpu, Which, kAllLinks), 1024);
}

constexpr std::int64_t kMilli = 1000;
constexpr std::int64_t kNano = 1'000'000'000;

// A call with a slow period takes from 0.1 to 4 ms.
constexpr auto kGauges = std::to_array<Gauge>({
    {Sensor::busy, kUtilizationPeriod, utilization<&Utilization::gpu>},
    {Sensor::memory_busy, kUtilizationPeriod, utilization<&Utilization::memory>},
    {Sensor::power, kFastPeriod, over<power_mw, kMilli>},
    {Sensor::temperature, kFastPeriod, of_board<&Api::temperature, kDieTemperature>},
    {Sensor::sm_clock, kFastPeriod, of_board<&Api::clock_mhz, kSmClock>},
    {Sensor::memory_clock, kFastPeriod, of_board<&Api::clock_mhz, kMemoryClock>},
    {Sensor::throttle_reasons, kFastPeriod, throttle_reasons},
    {Sensor::power_limit, kSteadyPeriod, over<of_board<&Api::power_limit_mw>, kMilli>},
    {Sensor::encoder_busy, kSteadyPeriod, video_utilization<&Api::encoder_utilization>},
    {Sensor::decoder_busy, kSteadyPeriod, video_utilization<&Api::decoder_utilization>},
    {Sensor::memory_temperature, kSteadyPeriod, memory_temperature},
    {Sensor::performance_state, kSteadyPeriod, performance_state},
    {Sensor::fan, kSteadyPeriod, of_board<&Api::fan_pct>},
    {Sensor::pcie_generation, kSteadyPeriod, of_board<&Api::pcie_generation>},
    {Sensor::pcie_width, kSteadyPeriod, of_board<&Api::pcie_width>},
    {Sensor::power_throttle_time, kSteadyPeriod, over<of_field<Field::power_cap_ns>, kNano>},
    {Sensor::thermal_throttle_time, kSteadyPeriod, over<thermal_throttle_ns, kNano>},
    {Sensor::ecc_corrected, kSteadyPeriod, of_field<Field::ecc_corrected>},
    {Sensor::ecc_uncorrected, kSteadyPeriod, of_field<Field::ecc_uncorrected>},
    {Sensor::rows_remapped_corrected, kSteadyPeriod, of_field<Field::remapped_corrected>},
    {Sensor::rows_remapped_uncorrected, kSteadyPeriod, of_field<Field::remapped_uncorrected>},
    {Sensor::remap_pending, kSteadyPeriod, remap_pending},
    {Sensor::remap_failed, kSteadyPeriod, of_field<Field::remap_failed>},
    {Sensor::recovery_action, kSteadyPeriod, of_field<Field::recovery_action>},
    {Sensor::retired_pages, kSlowPeriod,
     sum_of_fields<Field::pages_retired_corrected, Field::pages_retired_uncorrected>},
    {Sensor::thermal_margin, kSlowPeriod / 2, thermal_margin},
    {Sensor::hardware_throttle_time, kSlowPeriod, over<hardware_throttle_ns, kNano>},
    {Sensor::pcie_replays, kSlowPeriod, of_field<Field::pcie_replays>},
    {Sensor::nvlinks_up, kSlowPeriod, nvlinks_up},
    {Sensor::nvlink_sent, kSlowPeriod, nvlink_bytes<Field::nvlink_sent_kib>},
    {Sensor::nvlink_received, kSlowPeriod, nvlink_bytes<Field::nvlink_received_kib>},
    {Sensor::nvlink_errors, kSlowPeriod, nvlink_errors},
    {Sensor::nvlinks, kRarePeriod, nvlinks},
    {Sensor::sram_worn, kRarePeriod, sram_worn},
    {Sensor::temperature_limit, kRarePeriod, of_board<&Api::temperature_threshold, kSlowdownThreshold>},
    {Sensor::pcie_generation_max, kRarePeriod, of_board<&Api::max_pcie_generation>},
    {Sensor::pcie_width_max, kRarePeriod, of_board<&Api::max_pcie_width>},
    {Sensor::sm_clock_max, kRarePeriod, of_board<&Api::max_clock_mhz, kSmClock>},
    {Sensor::energy, kSlowPeriod, over<energy_mj, kMilli>},
});

// What NVML and DCGM put in place of a value that they do not have.
bool is_blank(std::uint64_t bits, ValueType type) {
  constexpr std::uint64_t kBlank32 = 0x7fff'fff0;
  constexpr std::uint64_t kBlank64 = 0x7fff'ffff'ffff'fff0;
  if (type == ValueType::unsigned_long || type == ValueType::unsigned_long_long) return bits >= kBlank64;
  const auto low = static_cast<std::uint32_t>(bits);
  return type == ValueType::unsigned_int && (low == ~0U || (low >= kBlank32 && low <= kBlank32 + 3));
}

Answer value_of(const FieldValue& field) {
  if (is_blank(field.bits, field.type)) return Absent::impossible;
  switch (field.type) {
    case ValueType::real:
      return std::bit_cast<double>(field.bits);
    case ValueType::unsigned_int:
      return static_cast<double>(static_cast<std::uint32_t>(field.bits));
    case ValueType::unsigned_long:
    case ValueType::unsigned_long_long:
    case ValueType::long_long:
      return static_cast<double>(static_cast<std::int64_t>(field.bits));
    case ValueType::signed_int:
      return static_cast<double>(static_cast<std::int32_t>(field.bits));
    case ValueType::unsigned_short:
      return static_cast<double>(static_cast<std::uint16_t>(field.bits));
  }
  return Absent::unsupported;
}

}  // namespace

std::span<const Gauge> gauges() { return kGauges; }

Answer read_field(const Gpu& gpu, Field field, unsigned scope) {
  FieldValue value{.field = field, .scope = scope};
  if (const int code = gpu.api->fields(gpu.board, 1, &value)) return absence_for(code);
  if (value.code != 0) return absence_for(value.code);
  // A threshold is a signed margin, whatever type the driver names.
  if (field == Field::slowdown_margin) value.type = ValueType::signed_int;
  return value_of(value);
}

Expected<Memory, Absent> read_memory(const Gpu& gpu) {
  Memory memory;
  int code = gpu.api->memory(gpu.handle, &memory);
  if (OldMemory old; code != 0 && absence_for(code) == Absent::old_driver) {
    code = gpu.api->old_memory(gpu.handle, &old);
    memory = {.total = old.total, .free = old.free, .used = old.used};
  }
  if (code != 0) return absence_for(code);
  if (memory.total == 0) return Absent::unsupported;
  return memory;
}

}  // namespace warpglass::nvml

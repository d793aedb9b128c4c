#include "api/signal_input.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/boundary.hpp"
#include "api/choices.hpp"
#include "api/gpu_need.hpp"
#include "signal/checks.hpp"

namespace warpglass::api {
namespace {

// The complex ones, and then the real ones, each in the order of dsp::Component.
enum class StoredType : std::uint8_t { cf32, ci16, ci8, cu8, f32, i16, i8, u8 };
constexpr auto enum_names(StoredType) { return std::array{"cf32", "ci16", "ci8", "cu8", "f32", "i16", "i8", "u8"}; }

Result<dsp::SampleFormat> sample_format_from(const warpglass_samples& given) {
  constexpr int kComponents = static_cast<int>(StoredType::f32);
  Choices choices;
  const StoredType type = choices.of("type", given.type, StoredType::cf32);
  if (!choices.status()) return choices.status().error();
  const dsp::SampleFormat format{.component = static_cast<dsp::Component>(static_cast<int>(type) % kComponents),
                                 .is_complex = type < StoredType::f32,
                                 .zero = static_cast<float>(given.zero),
                                 .scale = static_cast<float>(unless_zero(given.scale).value_or(1))};
  if (!std::isfinite(format.zero) || !std::isfinite(format.scale)) return Error{"zero and scale must be finite"};
  if (format.component == dsp::Component::f32 && (format.zero != 0 || format.scale != 1))
    return Error{"zero and scale are for integer samples"};
  return format;
}

Result<const gpu::Device*> gpu_numbered(int ordinal) {
  const auto all = gpu::devices();
  if (!all) return all.error();
  for (const gpu::Device& device : *all) {
    if (device.properties().ordinal == ordinal) return &device;
  }
  return Error{fmt::format("the samples are said to be on GPU {}, which CUDA does not show or is too old", ordinal)};
}

Result<SignalInput> signal_input_from(const warpglass_samples& given, const warpglass_execution& execution) {
  const auto format = sample_format_from(given);
  if (!format) return format.error();
  if (given.data == nullptr && given.count > 0) return Error{"the data of the samples is null"};
  if (given.count > PTRDIFF_MAX / format->sample_bytes())
    return Error{"the count of samples is more than memory holds"};
  const auto device = gpu::parse_choice(execution.device != nullptr ? execution.device : "auto");
  if (!device) return device.error();
  const std::span stored{static_cast<const std::byte*>(given.data), given.count * format->sample_bytes()};
  SignalInput input{.samples = {stored, *format},
                    .sample_rate_hz = unless_zero(given.sample_rate_hz).value_or(1),
                    .execution = {.device = *device, .threads = execution.threads}};
  if (const Status rate = dsp::check_sample_rate(input.sample_rate_hz); !rate) return rate.error();
  if (given.is_on_gpu == 0) return input;

  const auto holder = gpu_numbered(given.gpu);
  if (!holder) return holder.error();
  if (const Status written = (*holder)->wait_for(given.stream); !written)
    return written.error().while_doing("waiting for the samples");
  input.gpu = *holder;
  input.samples = dsp::Samples::on_gpu(given.data, given.count, *format, given.gpu);
  return input;
}

}  // namespace

warpglass_status with_signal(const warpglass_samples* samples, const warpglass_execution* execution, const void* result,
                             FunctionRef<Status(const SignalInput&)> body) noexcept {
  const auto need = [&] {
    return need_gpu_if(options_from(samples).is_on_gpu != 0 || text_or_empty(options_from(execution).device) == "cuda");
  };
  return guarded_after(need, [&]() -> Status {
    if (samples == nullptr || result == nullptr) return Error{"the samples or the place for the result is null"};
    const auto input = signal_input_from(options_from(samples), options_from(execution));
    return input ? body(*input) : input.error();
  });
}

}  // namespace warpglass::api

#include "signal/cpu/sample_reader.hpp"

#include "signal/checks.hpp"

namespace warpglass::dsp::cpu {

Result<const Complex*> SampleReader::view(std::uint64_t first, std::size_t count) {
  const std::byte* address = samples_.address();
  const bool aligned = reinterpret_cast<std::uintptr_t>(address) % alignof(Complex) == 0;
  if (address && aligned && !samples_.gpu() && samples_.format().is_complex_float()) {
    const Complex* start = reinterpret_cast<const Complex*>(address) + first;
    if (check_ == Check::elsewhere) return start;
    if (auto status = check_values({start, count}, samples_.index_in_whole(first)); !status) return status.error();
    return start;
  }
  if (copy_.size() < count) copy_.resize(count);
  if (auto status = samples_.read(first, {copy_.data(), count}); !status) return status.error();
  return copy_.data();
}

}  // namespace warpglass::dsp::cpu

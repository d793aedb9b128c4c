#include "signal/roots.hpp"

#include "signal/cpu/fft_plan.hpp"
#include "signal/cpu/kernels.hpp"

namespace warpglass::dsp {

ChirpTables chirp_tables(std::size_t size, std::size_t longer) {
  ChirpTables tables{.chirp = std::vector<Complex>(size), .filter = std::vector<Complex>(longer)};
  for (std::size_t index = 0; index < size; ++index) {
    tables.chirp[index] = root_of_unity(index * index, 2 * size);
    const Complex tap = std::conj(tables.chirp[index]) / static_cast<float>(longer);
    tables.filter[index] = tables.filter[(longer - index) % longer] = tap;
  }
  const auto plan = cpu::FftPlan::of_size(longer);
  cpu::FftScratch scratch;
  scratch.fit(*plan);
  plan->kernels->forward(*plan, scratch, tables.filter.data(), tables.filter.data());
  return tables;
}

}  // namespace warpglass::dsp

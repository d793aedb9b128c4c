#pragma once

#include "analysis/kernels/kernel_facts.hpp"
#include "base/json_writer.hpp"
#include "report/page.hpp"

namespace warpglass {

void write_kernels(Page& page, const KernelFacts& facts);
// The key "kernels".
void write_kernels(JsonWriter& json, const KernelFacts& facts);
// The fields of one element of "kernels".
void write_kernel(JsonWriter& json, const Kernel& kernel, std::size_t most_shapes);
// The key "ceilings".
void write_ceilings(JsonWriter& json, const KernelFacts& facts, DeviceId device);

// "12% (registers)"
std::string format_occupancy(const std::optional<Occupancy>& occupancy);

}  // namespace warpglass

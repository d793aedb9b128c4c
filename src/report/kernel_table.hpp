#pragma once

#include "analysis/kernels/kernel_facts.hpp"
#include "base/json_writer.hpp"
#include "report/page.hpp"

namespace warpglass {

void write_kernels(Page& page, const KernelFacts& facts);
// The key "kernels".
void write_kernels(JsonWriter& json, const KernelFacts& facts);

}  // namespace warpglass

#pragma once

#include "model/catalog.hpp"

namespace warpglass::formats {

// Stacks as PyTorch writes them, innermost first: "train.py(41): load;train.py(80): main".

// Of the innermost 64 frames.
std::string stack_text(const Catalog& catalog, StackId stack);
StackId intern_stack(Catalog& catalog, std::string_view text);

}  // namespace warpglass::formats

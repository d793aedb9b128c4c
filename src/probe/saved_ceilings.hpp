#pragma once

#include <string>

#include "base/result.hpp"
#include "model/catalog.hpp"

namespace warpglass {

// Under $XDG_CACHE_HOME, or else ~/.cache.
Result<std::string> ceilings_folder();

// Keeps the device's `measured` in a file of its own, in place of what was saved for it before.
Status save_ceilings(const Device& device);

// Fills in what is empty of each device's `measured`: from the saved device of the same UUID, or else of the same name.
// One with another number of SMs is not the same. A missing or damaged file is passed over.
void apply_saved_ceilings(Catalog& catalog);

}  // namespace warpglass

#pragma once

#include <memory>

#include "analysis/analysis.hpp"
#include "warpglass/recording.h"

namespace warpglass::api {

std::shared_ptr<const warpglass_verdict> verdict_of(const Analysis& analysis);

}  // namespace warpglass::api

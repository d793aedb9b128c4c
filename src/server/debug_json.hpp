#pragma once

// The debug channel's messages, whose types are in web/src/debug_messages.ts.

#include "engine/debug/state.hpp"

namespace warpglass {

Result<debug::Request> read_debug_request(std::string_view json);
std::string debug_result_json(const Status& status);
std::string debug_state_json(const debug::State& state, Time origin);

}  // namespace warpglass

#pragma once

#include "capture/traced_process.hpp"
#include "engine/debug/program_facts.hpp"
#include "engine/debug/state.hpp"
#include "wire/channel.hpp"

namespace warpglass::debug {

// A program that has been told to stop.
struct Hold {
  wire::Hold orders;
  Time asked;  // or stepped
  std::optional<Hit> hit;
  std::optional<Span> kernel;  // that was the hit
  bool has_stepped = false;
};

// `no_stacks` says why the program's stacks are not sampled, if they are not.
HoldView view_of(const Hold& hold, const Catalog& catalog, const TracedProcess& tracer, const ProgramFacts& facts,
                 std::string_view no_stacks);

// For a terminal, in lines that are indented.
std::string text_of(const HoldView& hold);

}  // namespace warpglass::debug

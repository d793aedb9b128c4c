#pragma once

#include <span>
#include <string>

namespace warpglass::probe {

// Each uses the widest vectors that this CPU has, and counts its work as `check_count` expects.

// The multiply-adds that `multiply_add` does in a round.
double multiply_adds_per_round();
double multiply_add(int rounds, float one);
// The size must be a multiple of 1,024.
double add_up(std::span<const float> values);
// "AVX2"
std::string vector_instructions();

}  // namespace warpglass::probe

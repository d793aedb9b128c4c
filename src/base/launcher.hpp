#pragma once

// What torchrun, MPI and batch systems tell a process through its environment.

#include <cstdint>
#include <optional>
#include <string>

namespace warpglass {

std::optional<std::int64_t> launcher_rank();
bool is_one_of_several_ranks();
std::optional<std::string> launcher_job();

}  // namespace warpglass

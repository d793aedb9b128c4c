#pragma once

#include <cstddef>
#include <vector>

#include "base/function_ref.hpp"

namespace warpglass {

// Those of the affinity mask, but no more than a container's quota can keep busy.
std::vector<int> allowed_cores();

// How many workers `tasks` tasks get: `wanted`, where 0 means one for each core, but at least 1 and at most `tasks`.
std::size_t worker_count(std::size_t tasks, std::size_t wanted = 0);

// Calls work(task, worker) for each task below `tasks`, on this thread and on those of a shared pool that are free.
// `worker` is below `workers`, and no two calls with the same one overlap, so it can index scratch memory. Any thread
// may call it, a task too. The first exception skips the tasks that have not begun, and is thrown again here.
void parallel_for(std::size_t tasks, std::size_t workers, FunctionRef<void(std::size_t, std::size_t)> work);

}  // namespace warpglass

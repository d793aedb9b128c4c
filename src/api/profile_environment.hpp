#pragma once

// How a profile brings the tracer into a process that is already running.

#include <map>
#include <string>

#include "base/result.hpp"
#include "wire/marks_table.hpp"

namespace warpglass::api {

// Unlike setenv, it is safe beside other threads' getenv. Empty text removes the variable. One thread at a time.
void change_variable(const std::string& name, const std::string& value);

// Unless `run` or `env` has done so, sets the variables by which CUDA, NVTX and OpenCL load the tracer when they start.
// They stay, so that a runtime which starts between two profiles is in the second.
Result<const wire::MarksTable*> bring_in_tracer(const std::map<std::string, std::string>& variables);

}  // namespace warpglass::api

#include "base/launcher.hpp"

#include "base/decimal.hpp"
#include "base/files.hpp"

namespace warpglass {
namespace {

// The launcher that starts the others comes last.
std::optional<std::string> first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (auto value = environment_variable(variable)) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> launcher_rank() {
  return parse_integer(first_set({"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}).value_or(""));
}

bool is_one_of_several_ranks() {
  const auto size = first_set({"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  return launcher_rank() && parse_integer(size.value_or("")) > 1;
}

std::optional<std::string> launcher_job() {
  const auto job = first_set({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "TORCHELASTIC_RUN_ID"});
  return job == "none" ? std::nullopt : job;  // torchrun's default
}

}  // namespace warpglass

#include "cli/command.hpp"

namespace warpglass::cli {

Commands single_commands() {
  Commands commands;

  commands.push_back(run_command());
  commands.push_back(record_command());
  commands.push_back(env_command());
  commands.push_back(lend_command());

  commands.push_back(top_command());
  commands.push_back(serve_command());
  commands.push_back(fleet_command());

  commands.push_back(report_command());
  commands.push_back(diff_command());

  commands.push_back(export_command());

  commands.push_back(devices_command());
  commands.push_back(health_command());
  commands.push_back(doctor_command());
  commands.push_back(probe_command());

  commands.push_back(chart_command());

  commands.push_back(manual_command());
  commands.push_back(completions_command());

  return commands;
}

}  // namespace warpglass::cli

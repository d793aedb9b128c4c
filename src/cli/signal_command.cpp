#include "cli/signal/analysis_command.hpp"

namespace warpglass::cli {

CommandGroup signal_commands() {
  CommandGroup group{.name = "signal",
                     .summary = "Analyse a radio capture, or a recording's series",
                     .examples =
                         "  warpglass signal scan g001_433.92M_250k.cu8    what is in it?\n"
                         "  warpglass signal spectrogram pass.wav -o waterfall.png\n"
                         "  warpglass signal psd train.warp --series power_watts\n"};
  for (const auto make :
       {signal_scan_command, signal_info_command, signal_psd_command, signal_spectrogram_command, signal_wvd_command,
        signal_cwd_command, signal_fam_command, signal_dna_command, signal_cumulants_command, signal_lasso_command,
        signal_ica_command, signal_locate_command, signal_serve_command}) {
    group.commands.push_back(make());
  }
  return group;
}

}  // namespace warpglass::cli

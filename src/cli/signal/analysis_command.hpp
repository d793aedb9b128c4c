#pragma once

#include "cli/signal/input.hpp"
#include "cli/signal/output.hpp"
#include "cli/signal/progress_bar.hpp"
#include "signal/execution.hpp"

namespace warpglass::cli {

// A command that reads samples, works on them, and gives the result in several forms.
class AnalysisCommand : public Command {
 public:
  std::vector<Option> options() final;
  Result<int> run(const std::vector<std::string>& operands) final;

 protected:
  explicit AnalysisCommand(std::vector<std::string> endings) : output_(std::move(endings)) {}

  virtual std::vector<Option> own_options() = 0;
  // Whether the result has times or frequencies, which need a sample rate.
  virtual bool has_axes() const { return true; }
  // Ends with `deliver`.
  virtual Status analyse(const SignalInput& input, const dsp::Execution& execution) = 0;

  // Adds what every result says about its input and how it was made.
  Status deliver(const SignalInput& input, const dsp::Ran& ran, const Forms& forms);
  void end_progress() { progress_.reset(); }
  const OutputFlags& output() const { return output_; }

 private:
  InputFlags input_;
  OutputFlags output_;
  dsp::Execution execution_;
  std::optional<ProgressBar> progress_;
};

// Each is in a file of its name, and listed in signal_command.cpp.
std::unique_ptr<Command> signal_scan_command();
std::unique_ptr<Command> signal_info_command();
std::unique_ptr<Command> signal_psd_command();
std::unique_ptr<Command> signal_spectrogram_command();
std::unique_ptr<Command> signal_wvd_command();
std::unique_ptr<Command> signal_cwd_command();
std::unique_ptr<Command> signal_fam_command();
std::unique_ptr<Command> signal_dna_command();
std::unique_ptr<Command> signal_cumulants_command();
std::unique_ptr<Command> signal_lasso_command();
std::unique_ptr<Command> signal_ica_command();
std::unique_ptr<Command> signal_locate_command();
std::unique_ptr<Command> signal_serve_command();

}  // namespace warpglass::cli

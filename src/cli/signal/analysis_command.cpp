#include "cli/signal/analysis_command.hpp"

#include <fmt/core.h>

#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"
#include "formats/captures/layout.hpp"

namespace warpglass::cli {

std::vector<Option> AnalysisCommand::options() {
  std::vector<Option> all = own_options();
  for (const auto& more : {input_.options(), output_.options()}) all.insert(all.end(), more.begin(), more.end());
  all.push_back(
      option("--device", "WHERE", "auto (the faster for the size), cpu or cuda", execution_.device, gpu::parse_choice));
  all.push_back(
      option("--threads", "N", "How many cores to use; all unless given", execution_.threads, count_between(1, 4096)));
  return all;
}

Result<int> AnalysisCommand::run(const std::vector<std::string>& operands) {
  const auto input = input_.open(operands[0]);
  if (!input) return input.error();
  if (const Status status = output_.check({input->path, input->capture ? input->capture->layout().data_path : ""});
      !status)
    return status.error();
  if (!input->info.sample_rate_hz && has_axes())
    remark("note", {"the sample rate is unknown, so times are in samples and frequencies in cycles for each sample",
                    "add --rate"});

  progress_.emplace(usage().name);
  execution_.progress = [this](double share) {
    if (progress_) progress_->show(share);
    return true;
  };
  const Status status = analyse(*input, execution_);
  end_progress();
  if (!status) return status.error();
  return kDone;
}

Status AnalysisCommand::deliver(const SignalInput& input, const dsp::Ran& ran, const Forms& forms) {
  end_progress();
  if (!ran.notice.empty()) remark("note", {ran.notice});
  Forms whole = forms;
  whole.text = [&] { return fmt::format("{}: {}\n{}", input.title, input.description(), forms.text()); };
  whole.json = [&](JsonWriter& json) {
    json.field("sample_rate_hz", input.info.sample_rate_hz);
    json.field("tuning_hz", input.info.segment_at(input.range.first).center_hz);
    json.field("first_sample", input.range.first);
    json.field("samples", input.range.count);
    json.field("device", name_of(ran.device));
    forms.json(json);
  };
  return output_.deliver(whole);
}

}  // namespace warpglass::cli

#include <fmt/core.h>

#include <numbers>

#include "base/units.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"
#include "formats/arrays/capture_channels.hpp"
#include "formats/captures/npy.hpp"
#include "server/signal/estimator_json.hpp"
#include "server/signal/request_arrays.hpp"

namespace warpglass::cli {
namespace {

std::string separation_text(const dsp::Separation& found, std::size_t samples) {
  const std::size_t sources = found.sources.rows();
  std::string text = fmt::format(
      "{} {} from {} channels of {} samples, after {} on the {}.\n\nThe gain{} of each source in each channel:\n{:>9}",
      found.converged ? "Separated" : "Failed to separate",
      count_of(static_cast<std::int64_t>(sources), "source", "sources"), found.means.size(),
      format_count(static_cast<std::int64_t>(samples)),
      count_of(static_cast<std::int64_t>(found.rounds), "iteration", "iterations"),
      found.ran.device == dsp::Device::cuda ? "GPU" : "CPU", found.is_complex ? " and phase" : "", "Channel");
  for (std::size_t source = 0; source < sources; ++source)
    text += fmt::format("{:>17}", fmt::format("Source {}", source));
  for (std::size_t channel = 0; channel < found.means.size(); ++channel) {
    text += fmt::format("\n{:>9}", channel);
    for (const std::complex<double> gain : std::span{found.mixing}.subspan(channel * sources, sources)) {
      text += found.is_complex
                  ? fmt::format("{:>11.4g} {:>4.0f}°", std::abs(gain), std::arg(gain) * 180 / std::numbers::pi)
                  : fmt::format("{:>17.4g}", gain.real());
    }
  }
  return text + "\n";
}

std::string sources_file(const dsp::Separation& found, std::size_t samples) {
  const std::span<const float> cells = found.sources.cells();
  const std::vector<std::size_t> shape{found.sources.rows(), samples};
  if (!found.is_complex) return formats::npy_file(cells, shape);
  return formats::npy_file(std::span{reinterpret_cast<const std::complex<float>*>(cells.data()), cells.size() / 2},
                           shape);
}

class IcaCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "signal ica",
            .operands = "FILE...",
            .summary = "Separate signals that several antennas received together, by complex FastICA",
            .examples =
                "The mixtures are the channels of one or more captures, or one matrix as .npy or text whose longer\n"
                "side is time. The exit status is 1 when it did not converge.\n\n"
                "  warpglass signal ica array.sigmf-meta -o sources.npy\n"
                "  warpglass signal ica antenna0.cf32 antenna1.cf32 antenna2.cf32 --sources 2 --json",
            .least_operands = 1};
  }

  std::vector<Option> options() override {
    std::vector<Option> all{
        option("--sources", "N", "How many to separate (one for each channel)", options_.sources,
               integer_between(1, dsp::kMostIcaChannels)),
        option("--tolerance", "T", "Of the last turn of a direction (1e-8)", options_.tolerance,
               number_between(1e-12, 0.1)),
        option("--max-iterations", "N", "(200)", options_.max_rounds, integer_between(1, dsp::kMostIcaRounds)),
        option("--device", "DEVICE", "auto, cpu or cuda (auto)", device_, gpu::parse_choice)};
    for (Option& each : input_.capture_options()) all.push_back(std::move(each));
    for (Option& each : output_.options()) all.push_back(std::move(each));
    return all;
  }

  Result<int> run(const std::vector<std::string>& files) override {
    if (const Status free = output_.check(files); !free) return free.error();
    const auto mixtures = read_mixtures(files);
    if (!mixtures) return mixtures.error();
    const auto found = separate(*mixtures);
    if (!found) return found.error();
    if (!found->ran.notice.empty()) remark("note", {found->ran.notice});
    if (const Status shown = show(*found, mixtures->columns); !shown) return shown.error();
    if (found->converged) return kDone;
    remark("warning",
           {"FastICA did not converge", "more than one source may be Gaussian, as noise is; lower --sources"});
    return kGateFailed;
  }

 private:
  Result<formats::NumberArray> read_mixtures(const std::vector<std::string>& files) const {
    if (!formats::is_number_array_name(files.front())) {
      auto read = formats::read_capture_channels(files, input_.for_capture(), input_.start(), input_.length());
      if (!read) return read.error();
      for (const Error& warning : read->warnings) remark("warning", warning);
      return std::move(read->samples);
    }
    if (files.size() > 1) return Error{"give one matrix that holds all the channels, or captures"};
    if (!input_.start().empty() || !input_.length().empty())
      return Error{"--start and --length are for captures, and " + files.front() + " is a matrix"};
    auto matrix = formats::read_number_array(files.front());
    if (matrix && matrix->rows > matrix->columns) return matrix->transposed();
    return matrix;
  }

  Result<dsp::Separation> separate(const formats::NumberArray& mixtures) const {
    ProgressBar bar{"Separating"};
    const auto progress = [&](double share) {
      bar.show(share);
      return true;
    };
    return dsp::fast_ica(service::view_of(mixtures), options_, {.device = device_, .progress = progress});
  }

  Status show(const dsp::Separation& found, std::size_t samples) const {
    const auto text = [&] {
      return separation_text(found, samples) + (output_.path().empty() ? "\n-o sources.npy saves the sources.\n" : "");
    };
    const auto json = [&](JsonWriter& writer) {
      service::write_separation(writer, found);
      for (const service::NamedArray& array : service::arrays_of(found)) service::write_parts(writer, array);
    };
    return output_.deliver({.text = text, .json = json, .npy = [&] { return sources_file(found, samples); }});
  }

  dsp::IcaOptions options_;
  InputFlags input_;
  dsp::Device device_ = dsp::Device::automatic;
  OutputFlags output_{{".npy"}};
};

}  // namespace

std::unique_ptr<Command> signal_ica_command() { return std::make_unique<IcaCommand>(); }

}  // namespace warpglass::cli

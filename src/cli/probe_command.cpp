#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "probe/probe.hpp"
#include "probe/saved_ceilings.hpp"
#include "probe/sized_run.hpp"
#include "report/page.hpp"

namespace warpglass::cli {
namespace {

using probe::CeilingInfo;
using probe::DeviceResult;
using probe::kCeilings;

constexpr double kUnsteadySpread = 0.15;

Result<std::vector<std::string>> device_choices(std::string_view text) {
  std::vector<std::string> choices;
  for (const std::string_view choice : split(text, ',')) {
    if (trimmed(choice).empty()) return Error{"expected a list such as cuda:0,cpu"};
    choices.emplace_back(trimmed(choice));
  }
  return choices;
}

void write_device(Page& page, const DeviceResult& result) {
  page.paragraph(fmt::format("{} ({})", result.device.name, result.device.id), Tone::strong);
  TextTable table{{{"Ceiling", TextColumn::text}, {"Best"}, {"Spread"}, {"How", TextColumn::text}}};
  bool is_unsteady = false;
  for (const CeilingInfo& info : kCeilings) {
    const auto& measured = result[info.ceiling];
    const std::string title{info.title};
    if (!measured) {
      table.rows.push_back({title, std::string{kNotAvailable}, "", measured.error().message});
      continue;
    }
    const std::string best = info.unit.empty() ? format_duration(Duration{result.ceilings().*info.field})
                                               : format_si(measured->per_second, info.unit);
    table.rows.push_back({title, best, format_percent(measured->spread), measured->method});
    is_unsteady |= measured->spread > kUnsteadySpread && info.ceiling != probe::Ceiling::launch;
  }
  page.table(std::move(table));
  if (is_unsteady)
    page.note("The runs differed widely. If other work shares this device, probe again without it.", Tone::warning);
}

void write_device(JsonWriter& json, const DeviceResult& result) {
  json.field("id", result.device.id);
  json.field("name", result.device.name);
  json.text_or_null("uuid", result.device.uuid);
  const Ceilings ceilings = result.ceilings();
  for (const CeilingInfo& info : kCeilings) {
    json.field(info.key, result[info.ceiling] ? std::optional{ceilings.*info.field} : std::nullopt);
  }
  json.object("details", [&] {
    for (const CeilingInfo& info : kCeilings) {
      const auto& measured = result[info.ceiling];
      json.object(info.key, [&] {
        json.text_or_null("method", measured ? measured->method : "");
        json.field("spread_pct", measured ? std::optional{round_to_digits(100 * measured->spread, 3)} : std::nullopt);
        json.text_or_null("absent", measured ? "" : measured.error().message);
      });
    }
  });
}

bool has_any(const DeviceResult& result) {
  return std::any_of(result.measurements.begin(), result.measurements.end(),
                     [](const auto& each) { return bool{each}; });
}

// Gives the folder when all were saved.
std::optional<std::string> save(const std::vector<DeviceResult>& results) {
  for (const DeviceResult& result : results) {
    if (!has_any(result)) continue;
    const Status saved = save_ceilings({.uuid = result.device.uuid,
                                        .name = result.device.name,
                                        .limits = {.sm_count = result.device.compute_units},
                                        .measured = result.ceilings()});
    if (saved) continue;
    remark("warning", saved.error().while_doing("the ceilings were not saved"));
    return std::nullopt;
  }
  return *ceilings_folder();
}

class ProbeCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "probe",
            .summary = "Measure each device's own ceilings, which later recordings are judged against",
            .examples = "It loads each device fully for a few seconds, so run it while they are idle.",
            .most_operands = 0};
  }

  std::vector<Option> options() override {
    return {
        option("--device", "LIST", "Only these: cuda, opencl, cpu, cuda:N, opencl:N or a UUID, with commas between",
               choices_, device_choices),
        flag("--json", "Print one JSON document", json_),
        flag("--list", "Only list the devices: an id, a tab and a name on each line", lists_),
        option("--kernel", "NAME", "Only run this, and save nothing: fp32, tensor, memory, upload, download or launch",
               kernel_, probe::sized_kernel_named),
        option("--size", "N", "Its work, in GFLOP, MiB or launches. It stops after 10 s", size_,
               integer_between(1, INT32_MAX))};
  }

  Result<int> run(const std::vector<std::string>& /*operands*/) override {
    if (size_ && !kernel_) return Error{"--size is the work of one kernel", "name it with --kernel"};
    if (json_ && (kernel_ || lists_)) return Error{"--json is not for --kernel or --list"};
    if (const Status fits = size_ ? probe::check_size(*kernel_, *size_) : Status{}; !fits) return fits.error();
    probe::Survey survey = probe::find_devices();
    const auto devices = choose(survey, choices_);
    if (!devices) return devices.error();
    if (lists_ || kernel_) return run_briefly(*devices);
    if (!choices_.empty()) survey.missing.clear();

    std::vector<DeviceResult> results;
    for (const probe::FoundDevice& device : *devices) {
      results.push_back(probe_device(device));
      if (const Status shown = json_ ? Status{} : print(as_text(results.back())); !shown) return shown.error();
    }
    if (std::none_of(results.begin(), results.end(), has_any)) {
      return results.front().measurements.front().error().while_doing("nothing could be measured");
    }
    const auto folder = save(results);
    const Status shown = print(json_ ? as_json(results, survey, folder) : closing_text(survey, folder));
    return done_unless_failed(shown);
  }

 private:
  Result<int> run_briefly(const std::vector<probe::FoundDevice>& devices) const {
    for (const probe::FoundDevice& device : devices) {
      const auto line = lists_ ? fmt::format("{}\t{}", device.id, printable(device.name))
                               : probe::run_sized(device, *kernel_, size_.value_or(kernel_->usual_size));
      if (!line) return line.error().while_doing("on " + device.id);
      const std::string label = lists_ || devices.size() == 1 ? "" : device.id + ": ";
      if (const Status shown = print(label + *line + "\n"); !shown) return shown.error();
    }
    return kDone;
  }

  static Page new_page() {
    return Page{{.width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO)}};
  }

  static std::string as_text(const DeviceResult& result) {
    Page page = new_page();
    write_device(page, result);
    return page.take() + "\n";
  }

  static std::string closing_text(const probe::Survey& survey, const std::optional<std::string>& folder) {
    Page page = new_page();
    for (const Error& missing : survey.missing) page.paragraph(fmt::format("Found {}.", missing.message), Tone::faint);
    if (folder)
      page.paragraph(fmt::format("Saved in {}, for recordings from now on. Next: warpglass run -- COMMAND", *folder));
    return page.take();
  }

  static std::string as_json(const std::vector<DeviceResult>& results, const probe::Survey& survey,
                             const std::optional<std::string>& folder) {
    return json_object(
               [&](JsonWriter& json) {
                 json.objects("devices", results, [&](const DeviceResult& result) { write_device(json, result); });
                 json.array("notes", [&] {
                   for (const Error& missing : survey.missing) json.value(missing.message);
                 });
                 json.field("saved_in", folder);
               },
               JsonWriter::Layout::indented) +
           "\n";
  }

  std::vector<std::string> choices_;
  bool json_ = false;
  bool lists_ = false;
  std::optional<probe::SizedKernel> kernel_;
  std::optional<std::int64_t> size_;
};

}  // namespace

std::unique_ptr<Command> probe_command() { return std::make_unique<ProbeCommand>(); }

}  // namespace warpglass::cli

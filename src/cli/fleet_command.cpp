#include <fmt/core.h>

#include <cmath>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/machine_look.hpp"
#include "cli/terminal.hpp"
#include "engine/watch/fleet.hpp"
#include "model/sensor_table.hpp"
#include "report/page.hpp"

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;
using Cells = std::vector<std::string>;

std::string counted(std::size_t count, std::string_view one) {
  return count_of(static_cast<std::int64_t>(count), one, std::string(one) + "s");
}

std::string cell(Sensor sensor, std::optional<double> value) {
  return value && info_of(sensor).range.holds(*value) ? format_reading(sensor, *value) : std::string(kNotAvailable);
}

Cells health_cells(const FleetGpu& gpu) {
  return {gpu.status, gpu.score ? fmt::format("{:.2f}", *gpu.score) : std::string(kNotAvailable),
          gpu.findings.empty() ? "" : gpu.findings.front().cause};
}

Cells use_cells(const FleetGpu& gpu) {
  return {cell(Sensor::busy, gpu.busy_pct), cell(Sensor::sm_active, gpu.sm_active_pct),
          cell(Sensor::memory_used, gpu.memory_used_bytes), joined(gpu.users, ", ")};
}

void add_list(Page& page, std::string_view title, std::span<const FleetGpu> gpus, std::size_t most,
              const std::vector<TextColumn>& columns, Cells (*cells_of)(const FleetGpu&)) {
  page.heading(fmt::format("{}: {}", title, gpus.empty() ? "none" : std::to_string(gpus.size())));
  if (gpus.empty()) return;
  TextTable table{{{"Instance", TextColumn::text}, {"GPU"}, {"Name", TextColumn::text}}};
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
  for (const FleetGpu& gpu : gpus.first(std::min(gpus.size(), most))) {
    Cells row = cells_of(gpu);
    row.insert(row.begin(), {gpu.instance, gpu.index ? std::to_string(*gpu.index) : "", gpu.name});
    table.rows.push_back(std::move(row));
  }
  page.table(std::move(table));
  if (gpus.size() > most) page.note(fmt::format("and {} more; see --top", gpus.size() - most), Tone::faint);
}

void add_actions(Page& page, std::span<const FleetGpu> sick) {
  std::vector<std::string> told;
  for (const FleetGpu& gpu : sick) {
    if (gpu.findings.empty()) continue;
    const std::string line = gpu.findings.front().cause + ": " + gpu.findings.front().action;
    if (std::find(told.begin(), told.end(), line) == told.end()) page.note(told.emplace_back(line));
  }
}

std::string as_text(const Fleet& fleet, std::size_t most) {
  Page page{text_options_for_output()};
  page.paragraph(fmt::format("{} on {}. Activity is the mean of the last {}.", counted(fleet.gpus, "GPU"),
                             counted(fleet.hosts, "host"), format_duration(fleet.window)));
  if (!fleet.unreachable.empty()) {
    page.heading(fmt::format("Not answering: {}", counted(fleet.unreachable.size(), "host")));
    page.note(joined(fleet.unreachable, ", "), Tone::warning);
  }
  add_list(page, "Sick", fleet.sick, most, {{"Status", TextColumn::text}, {"Score"}, {"Cause", TextColumn::text}},
           health_cells);
  add_actions(page, std::span{fleet.sick}.first(std::min(fleet.sick.size(), most)));
  const std::vector<TextColumn> use{{"Busy"}, {"SMs"}, {"Memory"}, {"Users", TextColumn::text}};
  add_list(page, "Idle but allocated", fleet.idle_but_allocated, most, use, use_cells);
  add_list(page, "Busy but empty", fleet.busy_but_empty, most, use, use_cells);
  if (!fleet.busy_but_empty.empty())
    page.note("Their kernels use few SMs. To see why, on that host: warpglass record --duration 20s");
  if (fleet.gpus_without_sm_activity > 0)
    page.note(fmt::format("Not judged, for want of SM activity: {}.", counted(fleet.gpus_without_sm_activity, "GPU")),
              Tone::faint);
  return page.take();
}

void write_gpu(JsonWriter& json, const FleetGpu& gpu) {
  json.field("instance", gpu.instance);
  json.text_or_null("host", gpu.host);
  json.field("index", gpu.index);
  json.field("uuid", gpu.uuid);
  json.text_or_null("name", gpu.name);
  json.text_or_null("status", gpu.status);
  json.field("score", gpu.score);
  json.field("busy_pct", gpu.busy_pct);
  json.field("sm_active_pct", gpu.sm_active_pct);
  json.field("memory_used_bytes", gpu.memory_used_bytes);
  json.array("users", [&] {
    for (const std::string& user : gpu.users) json.value(user);
  });
  json.objects("findings", gpu.findings, [&](const FleetGpu::Finding& finding) {
    json.field("cause", finding.cause);
    json.field("status", finding.status);
    json.field("action", finding.action);
  });
}

std::string as_json(const Fleet& fleet) {
  std::string text;
  JsonWriter json{text, JsonWriter::Layout::indented};
  const auto fields = [&](const FleetGpu& gpu) { write_gpu(json, gpu); };
  json.object([&] {
    json.field("window_us", fleet.window);
    json.field("hosts", fleet.hosts);
    json.field("gpus", fleet.gpus);
    json.field("gpus_without_sm_activity", fleet.gpus_without_sm_activity);
    json.array("unreachable", [&] {
      for (const std::string& instance : fleet.unreachable) json.value(instance);
    });
    json.objects("sick", fleet.sick, fields);
    json.objects("idle_but_allocated", fleet.idle_but_allocated, fields);
    json.objects("busy_but_empty", fleet.busy_but_empty, fields);
  });
  return text + "\n";
}

class FleetCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "fleet",
            .operands = "URL",
            .summary = "Rank a fleet's sick, idle-but-allocated and busy-but-empty GPUs",
            .examples =
                "The URL is that of a Prometheus or VictoriaMetrics that scrapes `warpglass serve`.\n\n"
                "  warpglass fleet http://prometheus:9090 --window 1h",
            .least_operands = 1,
            .most_operands = 1};
  }

  std::vector<Option> options() override {
    return {option("--window", "TIME", "Judge activity over so long (15m)", window_, duration_between(1s, 30 * 24h)),
            option("--top", "N", "Rows in each list (20)", top_, integer_between(1, INT32_MAX)),
            flag("--json", "Print every row, as JSON", is_json_)};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    const std::string& address = operands.front();
    const auto url = net::parse_url(contains(address, "://") ? address : "http://" + address);
    const auto fleet = url ? survey_fleet(*url, window_) : url.error();
    if (!fleet) return fleet.error();
    const Status status = print(is_json_ ? as_json(*fleet) : as_text(*fleet, top_));
    return done_unless_failed(status);
  }

 private:
  Duration window_ = 15min;
  int top_ = 20;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> fleet_command() { return std::make_unique<FleetCommand>(); }

}  // namespace warpglass::cli

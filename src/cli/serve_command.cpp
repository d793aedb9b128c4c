#include <fmt/core.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/program.hpp"
#include "cli/break_options.hpp"
#include "cli/settings_file.hpp"
#include "cli/signal/served_capture.hpp"
#include "cli/site_options.hpp"
#include "cli/terminal.hpp"
#include "server/serve.hpp"

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostAlerts = 64;

Result<Webhook> parse_webhook(std::string_view text) {
  const auto url = net::parse_url(text);
  return url ? Result<Webhook>{Webhook{*url}} : url.error();
}

class ServeCommand final : public Command {
 public:
  Usage usage() const override {
    return {
        .name = "serve",
        .operands = "[FILE [OTHER]]",
        .summary = "The dashboard, of a file or of this machine; with Prometheus metrics, alerts and a flight recorder",
        .examples =
            "The first line of output is the dashboard's address. /metrics and /healthz need no token.\n\n"
            "  warpglass serve train.warp\n"
            "  warpglass serve before.warp after.warp\n"
            "  warpglass serve gate.sigmf-meta\n"
            "  warpglass serve --listen 0.0.0.0 --port 9400 --dcgm-names\n"
            "  warpglass serve --alert 'temperature_celsius > 85 for 30s' --webhook https://example.org/hook",
        .most_operands = 2};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = settings();
    for (Option& each : all) {
      each.set = [this, names = each.names, set = each.set](std::string_view text) {
        given_.insert(names);
        return set(text);
      };
    }
    all.insert(all.begin(), option("-c,--config", "FILE", "TOML with the names below as keys; flags win over it",
                                   config_, some_text));
    for (Option& each : capture_.options()) all.push_back(std::move(each));
    return all;
  }

  Result<int> run(const std::vector<std::string>& files) override {
    if (const Status read = config_ ? read_settings_file(*config_, settings(), given_) : Status{}; !read)
      return read.error();
    if (const Status apt = files.empty() ? Status{} : check_file_options(files.front()); !apt) return apt.error();
    options_.has_counters = !no_counters_;
    if (no_tracing_) options_.watch.overhead_pct.reset();
    const auto on_ready = [](const SiteAddresses& addresses) {
      return print(addresses.full + "\n" + more_addresses(addresses));
    };
    const Status served =
        capture_.is_meant(files) ? capture_.serve(options_.site, files, on_ready)
        : files.empty()
            ? serve(options_, on_ready, [](std::string_view label, const Error& error) { remark(label, error); })
            : serve_recordings(options_.site, files, on_ready);
    if (!served) remark("error", served.error());
    end_like({.code = served ? kDone : kBadInput});
  }

 private:
  std::vector<Option> settings() {
    std::vector<Option> all = site_options(options_.site);
    for (Option& each : machine_settings()) all.push_back(std::move(each));
    return all;
  }

  Status check_file_options(const std::string& file) {
    if (file.ends_with(".toml"))
      return Error{file + " is not a recording", "for settings, write --config " + shell_quoted(file)};
    if (parse_integer(file) && !path_exists(file))
      return Error{"there is no file named " + file, "for a port, write --port " + file};
    // A settings file may hold these, as it serves both uses.
    for (const Option& each : machine_settings()) {
      if (given_.contains(each.names))
        return Error{each.names + " is for watching this machine, and does nothing for a file",
                     "leave out one of them"};
    }
    return {};
  }

  std::vector<Option> machine_settings() {
    FlightOptions& flight = options_.watch.flight;
    std::vector<Option> all{
        history_option(options_.history_bytes, "16MiB"),
        flag("--dcgm-names", "Add dcgm-exporter's metrics, for the dashboards made for it", options_.has_dcgm_names),
        option("--period", "TIME", "Between readings of the fastest sensors (100ms)", options_.period,
               duration_between(100ms, 10s)),
        flag("--no-counters", "Leave the hardware counters to others", no_counters_),
        option("--counter-group", "GROUP", "Share and lend the counters with this group too", options_.counter_group,
               group_named),
        flag("--no-tracing", "Leave programs that were started with `warpglass env` asleep", no_tracing_),
        option("--overhead", "PCT", "The most that tracing may slow them (1)", options_.watch.overhead_pct,
               percentage_between(0.01, 100)),
        {"--alert", "RULE", "Such as 'temperature_celsius > 85 for 30s'; may be repeated",
         [this](std::string_view text) { return add_alert(text); }, true},
        option("--webhook", "URL", "Gets each incident as JSON", flight.webhook, parse_webhook),
        option("--before", "TIME", "How much is saved from before an incident (1m)", flight.before,
               duration_between(1s, 10min)),
        option("--after", "TIME", "How much from after it (10s)", flight.after, duration_between(0s, 5min)),
        option("--incident-folder", "FOLDER", "Where to (~/.local/state/warpglass)", flight.folder.folder, some_text),
        option("--incident-quota", "SIZE", "Past this the oldest are deleted; 0 saves none (1GB)",
               flight.folder.quota_bytes, parse_size)};
    for (Option& each : break_options(options_.watch.debug)) all.push_back(std::move(each));
    return all;
  }

  Status add_alert(std::string_view text) {
    auto rule = parse_alert(text);
    if (!rule) return rule.error();
    std::vector<rules::Rule>& alerts = options_.watch.alerts;
    if (std::any_of(alerts.begin(), alerts.end(), [&](const rules::Rule& other) { return other.text == rule->text; }))
      return {};
    if (alerts.size() == kMostAlerts) return Error{fmt::format("there may be {} alerts at most", kMostAlerts)};
    alerts.push_back(std::move(*rule));
    return {};
  }

  ServeOptions options_;
  ServedCapture capture_;
  bool no_counters_ = false;
  bool no_tracing_ = false;
  std::optional<std::string> config_;
  std::set<std::string> given_;
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace warpglass::cli

#include "engine/watch/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/health/health.hpp"
#include "base/decimal.hpp"
#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "formats/io/input.hpp"
#include "formats/json/parser.hpp"
#include "net/http_client.hpp"

namespace warpglass {
namespace {

using formats::JsonValue;

constexpr Duration kPatienceForQuery = std::chrono::seconds{30};
constexpr std::size_t kLongestComplaint = 300;

// WINDOW stands for the window. packaging/prometheus/alerts.yml has the same thresholds.
constexpr std::string_view kIdleButAllocated =
    "(avg_over_time(warpglass_busy_ratio[WINDOW]) or avg_over_time(warpglass_sm_active_ratio[WINDOW])) < 0.05 and "
    "(min_over_time(warpglass_processes[WINDOW]) > 0 or min_over_time(warpglass_memory_used_bytes[WINDOW]) > 2^32)";
constexpr std::string_view kBusyButEmpty =
    "avg_over_time(warpglass_sm_active_ratio[WINDOW]) < 0.2 and avg_over_time(warpglass_busy_ratio[WINDOW]) > 0.8";
constexpr std::string_view kUnreachable =
    "up == 0 and on (job, instance) last_over_time(warpglass_incidents_total[1d])";

struct Point {
  const JsonValue& labels;
  std::optional<double> value;

  std::string label(std::string_view name) const { return repaired_utf8(labels[name].text); }
  std::optional<double> percentage() const { return value ? std::optional{round_to_digits(*value * 100, 4)} : value; }
};

HealthStatus severity(std::string_view status) {
  return enum_named<HealthStatus>(status).value_or(HealthStatus::unknown);
}

class FleetSurvey {
 public:
  FleetSurvey(net::Url prometheus, Duration window) : prometheus_(std::move(prometheus)), fleet_{.window = window} {}

  Result<Fleet> run() {
    find_gpus();
    read_health();
    read_use();
    for_each_gpu(kIdleButAllocated, [&](FleetGpu& gpu, const Point&) { fleet_.idle_but_allocated.push_back(gpu); });
    for_each_gpu(kBusyButEmpty, [&](FleetGpu& gpu, const Point&) { fleet_.busy_but_empty.push_back(gpu); });
    query(kUnreachable, [&](const Point& point) { fleet_.unreachable.push_back(point.label("instance")); });
    if (!status_) return status_.error();
    if (fleet_.hosts == 0 && fleet_.unreachable.empty())
      return Error{prometheus_.origin() + " has no metrics of warpglass",
                   "have it scrape warpglass serve on each host"};
    rank();
    return std::move(fleet_);
  }

 private:
  using Key = std::pair<std::string, std::string>;
  static Key key_of(const Point& point) { return {point.label("instance"), point.label("uuid")}; }

  net::Url url_for(std::string_view promql) const {
    std::string text{promql};
    const std::string window = fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(fleet_.window).count());
    for (std::size_t at = 0; (at = text.find("WINDOW")) != std::string::npos;) text.replace(at, 6, window);
    const std::size_t mark = std::min(prometheus_.target.find('?'), prometheus_.target.size());
    std::string prefix = prometheus_.target.substr(0, mark);
    // As copied from the browser, or from another client's settings.
    for (const std::string_view ending : {"/", "/graph", "/api/v1"}) {
      if (prefix.ends_with(ending)) prefix.resize(prefix.size() - ending.size());
    }
    const std::string parameters = mark == prometheus_.target.size() ? "?" : prometheus_.target.substr(mark) + "&";
    net::Url url = prometheus_;
    url.target = fmt::format("{}/api/v1/query{}query={}", prefix, parameters, net::percent_encoded(text));
    return url;
  }

  Status ask(std::string_view promql, FunctionRef<void(const Point&)> visit) const {
    auto response = net::fetch(url_for(promql), {}, {.time = kPatienceForQuery});
    if (!response) return response.error();
    const std::size_t size = response->body.size();
    response->body.append(formats::Input::kPaddingBytes, '"');
    formats::JsonParser parser;
    const bool is_json =
        parser.parse(trimmed({response->body.data(), size}), 0) == formats::JsonParser::Outcome::parsed;
    const JsonValue& answer = is_json ? parser.value() : formats::kMissingValue;
    if (const JsonValue& error = answer["error"])
      return Error{fmt::format("{} refused a query: {}", prometheus_.origin(),
                               shortened(repaired_utf8(error.text), kLongestComplaint))};
    if (!response->is_success() || answer["data"]["resultType"].text != "vector") {
      return Error{fmt::format("{} answered {}, and not as Prometheus does", prometheus_.origin(), response->status),
                   "give the address of the Prometheus that scrapes your hosts, with user:password@ if it needs them"};
    }
    for (const JsonValue& result : answer["data"]["result"]) {
      Point point{result["metric"]};
      // The time comes first.
      for (const JsonValue& item : result["value"]) point.value = parse_double(item.text);
      visit(point);
    }
    return {};
  }

  // After a failure, it asks nothing more.
  void query(std::string_view promql, FunctionRef<void(const Point&)> visit) {
    if (status_) status_ = ask(promql, visit);
  }

  void for_each_gpu(std::string_view promql, FunctionRef<void(FleetGpu&, const Point&)> visit) {
    query(promql, [&](const Point& point) {
      if (const auto found = gpus_.find(key_of(point)); found != gpus_.end()) visit(found->second, point);
    });
  }

  void find_gpus() {
    std::set<std::string> instances;
    std::set<Key> whole;
    query("warpglass_device_info", [&](const Point& point) {
      instances.insert(point.label("instance"));
      if (point.label("kind") == name_of(DeviceKind::cpu)) return;
      if (point.label("kind") == name_of(DeviceKind::gpu)) whole.insert(key_of(point));
      gpus_[key_of(point)] = {point.label("instance"), point.label("host"), point.labels["device"].integer(),
                              point.label("uuid"), point.label("name")};
    });
    fleet_.hosts = instances.size();
    fleet_.gpus = whole.size();
  }

  void read_health() {
    for_each_gpu("warpglass_health_status == 1",
                 [](FleetGpu& gpu, const Point& point) { gpu.status = point.label("status"); });
    for_each_gpu("warpglass_health_score", [](FleetGpu& gpu, const Point& point) { gpu.score = point.value; });
    for_each_gpu("warpglass_health_finding", [](FleetGpu& gpu, const Point& point) {
      const auto is_milder = [&](const auto& other) {
        return severity(other.status) < severity(point.label("status"));
      };
      gpu.findings.insert(std::find_if(gpu.findings.begin(), gpu.findings.end(), is_milder),
                          {point.label("cause"), point.label("status"), point.label("action")});
    });
  }

  void read_use() {
    for_each_gpu("avg_over_time(warpglass_busy_ratio[WINDOW])",
                 [](FleetGpu& gpu, const Point& point) { gpu.busy_pct = point.percentage(); });
    for_each_gpu("avg_over_time(warpglass_sm_active_ratio[WINDOW])",
                 [](FleetGpu& gpu, const Point& point) { gpu.sm_active_pct = point.percentage(); });
    for_each_gpu("warpglass_memory_used_bytes",
                 [](FleetGpu& gpu, const Point& point) { gpu.memory_used_bytes = point.value; });
    for_each_gpu(R"(count by (instance, uuid, user) (warpglass_process_memory_bytes{user!=""}))",
                 [](FleetGpu& gpu, const Point& point) { gpu.users.push_back(point.label("user")); });
  }

  template <class Rank>
  static void sort_by(std::vector<FleetGpu>& gpus, Rank rank) {
    std::sort(gpus.begin(), gpus.end(), [&](const FleetGpu& a, const FleetGpu& b) {
      return std::tuple{rank(a), a.instance, a.index, a.uuid} < std::tuple{rank(b), b.instance, b.index, b.uuid};
    });
  }

  void rank() {
    for (const auto& [key, gpu] : gpus_) {
      if (severity(gpu.status) >= HealthStatus::warning) fleet_.sick.push_back(gpu);
      if (!gpu.sm_active_pct) ++fleet_.gpus_without_sm_activity;
    }
    sort_by(fleet_.sick, [](const FleetGpu& gpu) {
      return std::pair{-static_cast<int>(severity(gpu.status)), gpu.score};
    });
    sort_by(fleet_.idle_but_allocated, [](const FleetGpu& gpu) { return -gpu.memory_used_bytes.value_or(0); });
    sort_by(fleet_.busy_but_empty, [](const FleetGpu& gpu) { return gpu.sm_active_pct; });
    std::sort(fleet_.unreachable.begin(), fleet_.unreachable.end());
  }

  net::Url prometheus_;
  Fleet fleet_;
  std::map<Key, FleetGpu> gpus_;
  Status status_;
};

}  // namespace

Result<Fleet> survey_fleet(const net::Url& prometheus, Duration window) {
  return FleetSurvey{prometheus, window}.run();
}

}  // namespace warpglass

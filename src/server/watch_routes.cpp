#include "server/watch_routes.hpp"

#include "report/health_report.hpp"
#include "server/metrics.hpp"
#include "server/status_page.hpp"

namespace warpglass {

void WatchRoutes::add(const Watch& watch, SiteContent& content) const {
  const auto add_route = [&](std::string path, bool is_open, std::function<net::Response(const WatchView&)> answer) {
    const auto handler = [&watch, time = clock, answer = std::move(answer)](const net::Request&) {
      const auto view = watch.view();
      if (time() - view->machine.time > kOldestView) return net::reply(503, "The devices are not being watched.\n");
      return answer(*view);
    };
    content.mounts.push_back({.path = std::move(path), .handler = handler, .is_quick = true, .is_open = is_open});
  };
  add_route("/healthz", true, [](const WatchView&) { return net::reply(200, "ok\n"); });
  add_route("/metrics", are_metrics_open, [with_dcgm = has_dcgm_names](const WatchView& view) {
    Exposition out;
    add_metrics(view, out);
    if (with_dcgm) add_dcgm_metrics(view.machine, out);
    return net::reply(200, out.text(), "text/plain; version=0.0.4; charset=utf-8");
  });
  add_route("/status", false, [&watch](const WatchView& view) {
    return net::reply(200, status_page(view, watch.day()), "text/html; charset=utf-8");
  });
  content.without_scripts = [&watch] { return status_sections(*watch.view(), watch.day()); };
}

std::string health_json(const WatchView& view) { return machine_json({view.machine, view.health}); }

}  // namespace warpglass

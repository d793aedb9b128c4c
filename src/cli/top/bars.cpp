// The first row and the last, and the help.

#include <fmt/chrono.h>

#include <algorithm>

#include "base/units.hpp"
#include "cli/top/readouts.hpp"
#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"

namespace warpglass::top {
namespace {

Line badge(const std::string& word, Ink ink) { return {{" " + word + " ", {ink, true, true}}}; }

// "8 GPUs, 1 critical"
Line census(const Moment& now) {
  const auto gpus = std::count_if(now.machine.devices.begin(), now.machine.devices.end(),
                                  [](const DeviceSnapshot& device) { return device.identity.kind == DeviceKind::gpu; });
  Line line = plain(gpus == 0 ? "no GPU" : count_of(gpus, "GPU", "GPUs"));
  for (const HealthStatus status :
       {HealthStatus::offline, HealthStatus::error, HealthStatus::critical, HealthStatus::warning}) {
    const auto count = std::count_if(now.health.begin(), now.health.end(),
                                     [&](const DeviceHealth& health) { return health.status == status; });
    if (count > 0) line = line + plain(", ") + strong(fmt::format("{} {}", count, name_of(status)), ink_of(status));
  }
  return line;
}

Line position(const Model& model) {
  if (model.replay) {
    const int decimals = model.history.step() < std::chrono::seconds{1} ? 2 : 0;
    return plain(clock_text(model.now.elapsed, decimals)) + faint(" / " + clock_text(model.replay->length, decimals));
  }
  if (!model.now.wall) return {};
  return faint(fmt::format("{:%T}", fmt::localtime(nanoseconds(*model.now.wall) / 1'000'000'000)));
}

Line key(std::string name, const std::string& meaning) {
  return strong(std::move(name), Ink::accent) + faint(" " + meaning);
}

}  // namespace

void draw_title_bar(Canvas& canvas, Rect area, const Model& model, const View& view) {
  Line right = position(model);
  if (model.is_paused) {
    right = strong("paused  ", Ink::accent) + right;
  } else if (model.replay && model.replay->speed != 1) {
    right = strong(fmt::format("{}x  ", model.replay->speed), Ink::accent) + right;
  }
  std::vector<Line> parts{model.replay ? badge("REPLAY", Ink::tensor) : badge("warpglass", Ink::accent)};
  if (model.replay) parts.push_back(strong(model.replay->file));
  if (!model.host.empty()) parts.push_back(model.replay ? plain(model.host) : strong(model.host));
  if (const auto& devices = model.now.machine.devices; !devices.empty()) {
    parts.push_back(census(model.now));
    const DeviceIdentity& chosen = devices[chosen_device(model, view)].identity;
    const std::string_view software = chosen.kind == DeviceKind::cpu ? "Linux" : "driver";
    if (!chosen.driver_version.empty() && area.width >= kNarrowWidth)
      parts.push_back(faint(fmt::format("{} {}", software, chosen.driver_version)));
  }
  const int room = std::max(area.width - width_of(right) - 2, width_of(parts.front()));
  const int end = canvas.put(area.x, area.y, fitting(parts, plain("  "), room), area.width);
  const int start = std::max(area.right() - width_of(right), end + 1);
  canvas.put(start, area.y, right, area.right() - start);
}

void draw_keys(Canvas& canvas, Rect area, const Model& model, const View& view) {
  const bool has_graphs = view.tab == Tab::overview || view.tab == Tab::graphs;
  std::vector<Line> keys{key("q", "quit"), view.tab == Tab::help ? key("Esc", "back") : key("?", "help")};
  const Line pause = key("Space", !model.is_paused ? "pause" : model.replay ? "play" : "resume");
  if (model.replay) {
    keys.insert(keys.end(), {pause, key(canvas.is_ascii() ? "h l" : "←→", "seek"), key("[ ]", "speed")});
  }
  keys.push_back(key("Tab", std::string(name_of(after(Action::next_tab, view, model).tab))));
  keys.push_back(key(canvas.is_ascii() ? "j k" : "↑↓", has_graphs ? "device" : "scroll"));
  if (view.tab != Tab::help) keys.push_back(key("Enter", view.tab == Tab::details ? "back" : "details"));
  if (view.tab == Tab::overview || view.tab == Tab::processes) keys.push_back(key("s", "sort"));
  if (view.tab == Tab::processes) keys.insert(keys.end(), {key("r", "reverse"), key("f", "filter")});
  if (has_graphs) keys.push_back(key("+ -", "zoom"));
  if (!model.replay) keys.push_back(pause);
  canvas.put(area.x, area.y, fitting(keys, plain("  "), area.width), area.width);
}

std::vector<Line> help_lines(const Model& model) {
  std::vector<Line> lines{strong("Keys")};
  const auto add = [&](std::string_view name, const char* meaning, Ink ink = Ink::accent) {
    lines.push_back(strong(fmt::format("  {:13}", name), ink) + plain(meaning));
  };
  add("Up Down j k", "Choose a device, or scroll");
  add("PgUp PgDn", "Scroll by more");
  add("Tab", "Next view: overview, graphs, processes, details");
  add("Enter", "Every finding and sensor of the device");
  add("s r f", "Sort processes, reverse them, keep the device's only");
  add("+ -", "Zoom the graphs");
  add("Space", "Pause");
  if (model.replay) {
    add("Left Right", "Seek; also h and l");
    add(", .", "Go one step back or forward");
    add("Home End", "Go to the start or the end; also g and G");
    add("[ ]", "Play slower or faster");
  }
  add("q", "Quit");
  lines.insert(lines.end(), {Line{}, strong("Activity")});
  add("Busy", "Time with any work, even on one SM", Ink::busy);
  add("SM active", "Time that an SM had a warp, averaged over all SMs", Ink::sm);
  add("Tensor", "Cycles in which the tensor cores worked", Ink::tensor);
  add("DRAM", "Memory traffic, as a share of the bandwidth", Ink::dram);
  lines.insert(lines.end(), {Line{}, faint("A column shows its peak, and is blank where nothing was measured.")});
  return lines;
}

}  // namespace warpglass::top

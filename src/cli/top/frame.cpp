#include "cli/top/frame.hpp"

#include <algorithm>

#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"

namespace warpglass::top {
namespace {

constexpr Size kSmallest{30, 5};
// From here up, a blank row parts the sections.
constexpr int kAiryHeight = 30;
constexpr int kUnlimited = 10'000;
// What a section of graphs or of processes takes besides its contents.
constexpr int kTrim = 2;

// The rows that each section gets.
struct Heights {
  int devices = 0;
  int alerts = 0;
  int graphs = 0;
  int processes = 0;
};

Heights wishes_of(const Model& model, const View& view, int width, int rows_per_graph) {
  const int processes = process_count(model, view);
  return {.devices = static_cast<int>(model.now.machine.devices.size()) + 1,
          .alerts = static_cast<int>(alert_lines(model, {width, kUnlimited}).size()),
          .graphs = rows_per_graph > 0 ? graph_count(model, view) * rows_per_graph + kTrim : 0,
          .processes = processes > 0 ? processes + kTrim : 1};
}

// Deals the rows out in rounds, the most needed first.
Heights share_rows(const Model& model, const View& view, Size room, int gap) {
  const Heights wish = wishes_of(model, view, room.width, 1);
  const auto graphs = [&](int rows_each) { return (wish.graphs - kTrim) * rows_each + kTrim; };
  Heights given;
  int left = room.height;
  const auto grow = [&](int& height, int most, int least = 1) {
    const int cost = height == 0 ? gap : 0;
    const int more = std::min(most - height, left - cost);
    if (more <= 0 || height + more < std::min(least, most)) return;
    height += more;
    left -= more + cost;
  };
  grow(given.devices, std::min(wish.devices, 3));
  grow(given.alerts, std::min(wish.alerts, 2));
  grow(given.devices, wish.devices);
  grow(given.graphs, std::min(graphs(1), kTrim + 2), kTrim + 2);
  grow(given.processes, std::min(wish.processes, kTrim + 2), kTrim + 1);
  for (const int round : {1, 2, 3}) {
    if (given.graphs > 0) grow(given.graphs, graphs(round));
    grow(given.alerts, std::min(wish.alerts, 4 * round));
    if (given.processes > 0) grow(given.processes, std::min(wish.processes, kTrim + 6 * round));
  }
  if (given.processes > 0) grow(given.processes, wish.processes);
  if (given.graphs > 0) grow(given.graphs, kUnlimited);
  return given;
}

int draw_overview(Canvas& canvas, Rect area, const Model& model, const View& view, Heights heights, int gap) {
  const auto next = [&](int height) {
    const Rect section{area.x, area.y + gap, area.width, height};
    area.y = section.bottom();
    return section;
  };
  draw_devices(canvas, next(heights.devices), model, view);
  if (heights.alerts > 0) canvas.put_lines(next(heights.alerts), alert_lines(model, {area.width, heights.alerts}));
  if (heights.graphs > 0) draw_graphs(canvas, next(heights.graphs), model, view);
  return heights.processes > 0 ? draw_processes(canvas, next(heights.processes), model, view) : 0;
}

int draw_scrolled(Canvas& canvas, Rect area, const std::vector<Line>& lines, int scroll) {
  const int most = std::max(static_cast<int>(lines.size()) - area.height, 0);
  canvas.put_lines(area, lines, std::min(scroll, most));
  return most;
}

std::vector<Line> waiting_lines(const Model& model, int width) {
  std::vector<Line> lines = alert_lines(model, {width, kUnlimited});
  lines.insert(lines.begin(), faint("No device has answered yet."));
  return lines;
}

int draw_body(Canvas& canvas, Rect area, const Model& model, const View& view) {
  const int gap = canvas.size().height >= kAiryHeight ? 1 : 0;
  const Rect page{area.x, area.y + gap, area.width, area.height - gap};
  if (view.tab == Tab::help) return draw_scrolled(canvas, page, help_lines(model), view.scroll);
  if (model.now.machine.devices.empty()) return draw_scrolled(canvas, page, waiting_lines(model, area.width), 0);
  switch (view.tab) {
    case Tab::graphs:
      draw_graphs(canvas, page, model, view);
      return 0;
    case Tab::processes:
      return draw_processes(canvas, page, model, view);
    case Tab::details:
      return draw_scrolled(canvas, page, detail_lines(model, chosen_device(model, view), area.width), view.scroll);
    default:
      return draw_overview(canvas, area, model, view, share_rows(model, view, {area.width, page.height}, gap), gap);
  }
}

}  // namespace

Frame draw_frame(const Model& model, const View& view, Size size) {
  Frame frame{Canvas{size, view.ascii}};
  if (size.width < kSmallest.width || size.height < kSmallest.height) {
    frame.canvas.put(0, 0, plain("Too small; q quits"), size.width);
    return frame;
  }
  const int margin = size.width > 80 ? 1 : 0;
  const int width = size.width - 2 * margin;
  draw_title_bar(frame.canvas, {margin, 0, width, 1}, model, view);
  frame.most_scroll = draw_body(frame.canvas, {margin, 1, width, size.height - 2}, model, view);
  draw_keys(frame.canvas, {margin, size.height - 1, width, 1}, model, view);
  return frame;
}

Canvas draw_still(const Model& model, View view, int width) {
  view.shows_past = model.replay.has_value();
  width = std::max(width, kSmallest.width);
  if (model.now.machine.devices.empty()) {
    const std::vector<Line> lines = waiting_lines(model, width);
    Canvas canvas{{width, static_cast<int>(lines.size())}, view.ascii};
    canvas.put_lines({0, 0, width, canvas.size().height}, lines);
    return canvas;
  }
  const Heights heights = wishes_of(model, view, width, view.shows_past ? 2 : 0);
  int height = 1;
  for (const int rows : {heights.devices, heights.alerts, heights.graphs, heights.processes}) {
    height += rows > 0 ? rows + 1 : 0;
  }
  Canvas canvas{{width, height}, view.ascii};
  draw_title_bar(canvas, {0, 0, width, 1}, model, view);
  draw_overview(canvas, {0, 1, width, height - 1}, model, view, heights, 1);
  return canvas;
}

}  // namespace warpglass::top

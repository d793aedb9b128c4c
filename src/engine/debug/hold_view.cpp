#include "engine/debug/hold_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/proc.hpp"
#include "base/units.hpp"
#include "model/training.hpp"

namespace warpglass::debug {
namespace {

constexpr Duration kPatienceForStack = std::chrono::seconds{2};
constexpr std::size_t kMostShownValues = 16;

bool is_ours(const FrameView& frame) {
  const std::string_view file = file_name_of(frame.file);
  return file.starts_with("libwarpglass") || file.starts_with("libcupti.") || contains(frame.file, "/warpglass/_");
}

// Without the frames in which we hold it.
std::vector<FrameView> frames_of(const Catalog& catalog, StackId stack) {
  std::vector<FrameView> frames;
  for (; is_set(stack); stack = catalog.stacks[stack].caller) {
    const Stack& frame = catalog.stacks[stack];
    frames.push_back({std::string(catalog.text(frame.function)), std::string(catalog.text(frame.file)), frame.line});
  }
  const auto innermost = std::find_if(frames.begin(), frames.end(), is_ours);
  if (innermost != frames.end()) frames.erase(frames.begin(), std::find_if_not(innermost, frames.end(), is_ours));
  return frames;
}

void add_stack(HoldView& view, const Catalog& catalog, const TracedProcess& tracer, const ProgramFacts& facts,
               std::string_view no_stacks) {
  const HoldReport& report = tracer.hold();
  const auto sample = facts.stacks.find(report.thread);
  if (sample != facts.stacks.end() && sample->second.start >= report.time)
    view.stack = frames_of(catalog, sample->second.stack);
  if (!view.stack.empty()) return;
  const SourceId source = catalog.sources.find(
      [&](const Source& each) { return each.kind == SourceKind::stacks && each.process == tracer.id(); });
  view.stack_absent = no_stacks;
  if (!view.stack_absent.empty() || now() < report.time + kPatienceForStack) return;
  view.stack_absent = catalog.sources[source].why.empty() ? "it could not be read" : catalog.sources[source].why;
}

std::string note_of(const Hold& hold, const HoldReport& report, bool has_stopped) {
  if (!has_stopped && !report.refusal.empty())
    return fmt::format("CUDA's launches cannot be held: {}. The program stops only at a mark.", report.refusal);
  if (!has_stopped) return "The program runs on until its next launch, copy or mark.";
  if (hold.has_stepped) return "The step is done. What it launched is listed once it has run.";
  if (!hold.hit) return "Work that was launched earlier still runs on the device.";
  return fmt::format(
      "It stopped {} after the hit. A condition is known only once it has happened, so the program has gone a little "
      "further, and work that it launched meanwhile still runs.",
      format_duration(std::max(report.time - hold.hit->time, Duration{})));
}

// cuda-gdb and CUPTI cannot share a process, so the program is started again. gdb would obey more than a plain symbol.
std::string cuda_gdb_command(const std::string& symbol, std::int64_t pid) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  };
  const std::vector<std::string> command = process_arguments(pid);
  if (symbol.empty() || command.empty() || !std::all_of(symbol.begin(), symbol.end(), is_plain)) return "";
  return fmt::format("cuda-gdb -ex 'set breakpoint pending on' -ex 'break {}' -ex run --args {}", symbol,
                     repaired_utf8(shell_command(command)));
}

void add_facts(HoldView& view, const Catalog& catalog, const ProgramFacts& facts) {
  for (const Span& kernel : facts.kernels) {
    const Track& stream = catalog.tracks[kernel.track];
    view.kernels.push_back({std::string(catalog.text(kernel.name)), kernel.start, kernel.duration,
                            catalog.devices[stream.device].index, stream.number, catalog.shapes[kernel.shape]});
  }
  std::sort(view.kernels.begin(), view.kernels.end(), [](const auto& a, const auto& b) { return a.start > b.start; });
  for (const auto& [place, pool] : facts.memory) {
    const auto device = is_set(place.second) ? std::optional{catalog.devices[place.second].index} : std::nullopt;
    view.memory.push_back({place.first, device, pool.bytes, pool.peak_bytes, std::ssize(pool.blocks)});
  }
  for (const auto& [name, value] : facts.values) {
    const bool is_dull = name.starts_with(kLayerSeriesPrefix) || (name == kNonFiniteSeries && value == 0);
    if (!is_dull && view.values.size() < kMostShownValues) view.values.emplace_back(name, value);
  }
}

void add_lines(std::string& text, std::string_view label, const std::vector<std::string>& lines, std::size_t most) {
  constexpr std::size_t kWidest = 400;
  for (std::size_t at = 0; at < std::min(lines.size(), most); ++at)
    text += fmt::format("\n  {:9} {}", at == 0 ? label : "", shortened(printable(lines[at]), kWidest));
}

}  // namespace

HoldView view_of(const Hold& hold, const Catalog& catalog, const TracedProcess& tracer, const ProgramFacts& facts,
                 std::string_view no_stacks) {
  const Process& process = catalog.processes[tracer.id()];
  const HoldReport& report = tracer.hold();
  const bool has_stopped = report.round == hold.orders.round;
  HoldView view{process.pid, process.command, hold.hit, note_of(hold, report, has_stopped)};
  if (has_stopped) {
    view.stop = {report.time, catalog.tracks[report.thread].number, report.before};
    add_stack(view, catalog, tracer, facts, no_stacks);
  }
  add_facts(view, catalog, facts);
  if (hold.kernel || !facts.kernels.empty())
    view.cuda_gdb =
        cuda_gdb_command(tracer.cuda_symbol(hold.kernel ? *hold.kernel : facts.kernels.back()), process.pid);
  return view;
}

std::string text_of(const HoldView& hold) {
  constexpr std::size_t kFrames = 8;
  constexpr std::size_t kOthers = 4;
  constexpr std::size_t kWidestName = 80;
  std::vector<std::string> stack;
  std::vector<std::string> kernels;
  std::vector<std::string> memory;
  std::vector<std::string> values;
  for (const FrameView& frame : hold.stack) {
    stack.push_back(fmt::format("{} ({}{})", shortened(frame.function, kWidestName), file_name_of(frame.file),
                                frame.line > 0 ? fmt::format(":{}", frame.line) : ""));
  }
  if (!hold.stack_absent.empty()) stack.push_back("n/a: " + hold.stack_absent);
  for (const KernelView& kernel : hold.kernels)
    kernels.push_back(fmt::format("{}, {}", shortened(kernel.name, kWidestName), format_duration(kernel.duration)));
  for (const MemoryView& pool : hold.memory) {
    memory.push_back(fmt::format("{}{}: {} in {}", name_of(pool.kind),
                                 pool.device ? fmt::format(" {}", *pool.device) : "", format_bytes(pool.bytes),
                                 count_of(pool.allocations, "block", "blocks")));
  }
  for (const auto& [name, value] : hold.values) values.push_back(fmt::format("{} {:.6g}", name, value));

  std::string text;
  if (hold.stop && hold.hit) {
    const Duration delay = std::max(hold.stop->time - hold.hit->time, Duration{});
    add_lines(text, "Stopped", {fmt::format("{} after the hit, before {}", format_duration(delay), hold.stop->before)},
              1);
  } else {
    add_lines(text, "Note", {hold.note}, 1);
  }
  add_lines(text, "Stack", stack, kFrames);
  add_lines(text, "Kernels", kernels, kOthers);
  add_lines(text, "Memory", memory, kOthers);
  if (!values.empty()) add_lines(text, "Values", {joined(values, ", ")}, 1);
  if (!hold.cuda_gdb.empty()) text += fmt::format("\n  {:9} {}", "Debug", printable(hold.cuda_gdb));
  return text;
}

}  // namespace warpglass::debug

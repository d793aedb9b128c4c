#include "analysis/idle/request_waits.hpp"

#include <unordered_map>

#include "analysis/places.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostWaits = 1 << 22;

// What a sampled thread says about whether its process has work.
enum class Sign : std::uint8_t { none, busy, awaiting_request };

bool has_frame(const Catalog& catalog, StackId stack, std::initializer_list<std::string_view> parts) {
  const std::vector<CodeLine> frames = frames_of(catalog, stack);
  return std::any_of(frames.begin(), frames.end(), [&](const CodeLine& frame) {
    return contains_any(frame.file, parts) || contains_any(frame.function, parts);
  });
}

Sign sign_of(const Catalog& catalog, const Event& sample, bool launches) {
  const std::string_view state = catalog.text(sample.name);
  if (state == kRunningSample) return Sign::busy;
  if (!state.starts_with(kWaitingSample)) return Sign::none;
  if (is_in_data_loader(catalog, sample.stack)) return launches ? Sign::busy : Sign::none;
  const bool in_server = has_frame(catalog, sample.stack,
                                   {"socketserver", "serve_forever", "http/server", "uvicorn", "zmq", "grpc",
                                    "run_forever", "_process_input_queue"});
  if (contains(state, "accept") || (in_server && !contains(state, "sleep"))) return Sign::awaiting_request;
  // Libraries keep threads of their own in epoll, whatever the program is doing.
  if (!launches) return Sign::none;
  if (contains_any(state, {"epoll", "recv"})) return Sign::awaiting_request;
  const bool is_parked = has_frame(catalog, sample.stack, {"queue.py", "ReadyQueue", "futures/thread.py"});
  return is_parked ? Sign::none : Sign::busy;
}

}  // namespace

bool is_in_data_loader(const Catalog& catalog, StackId stack) {
  return has_frame(catalog, stack, {"dataloader", "DataLoader", "data_loader"});
}

Result<RequestWaits> find_request_waits(const Reader& reader, const DeviceTotals& device, TimeRange window,
                                        Duration stack_period) {
  const Catalog& catalog = reader.catalog();
  const std::set<ProcessId> processes = launching_processes(device, catalog);

  std::map<std::tuple<NameId, StackId, bool>, Sign> signs;
  std::vector<TimeRange> waits;
  std::optional<Time> last_busy;
  const Status status = for_each_row(reader.events({.range = window}), [&](const Event& sample) {
    if (!processes.empty() && !processes.contains(catalog.tracks[sample.track].process)) return;
    const bool launches = device.launching_threads.contains(sample.track);
    const auto [known, is_new] = signs.try_emplace({sample.name, sample.stack, launches});
    if (is_new) known->second = sign_of(catalog, sample, launches);

    const TimeRange around{sample.start - stack_period / 2, sample.start + stack_period / 2};
    if (known->second == Sign::busy) {
      last_busy = sample.start;
      if (!waits.empty()) waits.back().end = std::min(waits.back().end, around.start);
    } else if (known->second == Sign::awaiting_request && last_busy < around.start) {
      if (!waits.empty() && last_busy < waits.back().start) {
        waits.back().end = around.end;
      } else {
        if (!waits.empty() && waits.back().length() <= Duration{}) waits.pop_back();
        if (waits.size() < kMostWaits) waits.push_back(around);
      }
    }
  });
  return status ? Result<RequestWaits>{RequestWaits{Intervals{std::move(waits)}}} : status.error();
}

}  // namespace warpglass

#include "server/debug_json.hpp"

#include <fmt/format.h>

#include "base/json_writer.hpp"
#include "engine/debug/break_rule.hpp"
#include "formats/json/parser.hpp"
#include "probe/sized_run.hpp"
#include "server/feed/request.hpp"

namespace warpglass {
namespace {

constexpr std::array<std::string_view, debug::kSwitches> kSwitchTitles{
    "Kernels, calls and ranges", "Logged values", "Host stacks", "Hardware counters", "Sensors", "CPU use"};

class DebugRequestReader : public feed::RequestReader {
 public:
  explicit DebugRequestReader(const formats::JsonValue& message) : RequestReader(message, {}) {}

  template <class Enum>
  void choose(std::string_view key, Enum& target) {
    const auto chosen = enum_named<Enum>(text(key));
    if (chosen) target = *chosen;
    if (!chosen && !bad_choice)
      bad_choice = {fmt::format("'{}' must be one of {}", key, fmt::join(enum_names(target), ", "))};
  }
  bool required_flag(std::string_view key) {
    json(key);
    return flag(key);
  }

  std::optional<Error> bad_choice;
};

void read_arguments(DebugRequestReader& reader, debug::Request& request) {
  using enum debug::RequestType;
  const debug::RequestType type = request.type;
  if (reader.has("pid") || type == set_tracing || type == hold || type == step)
    request.pid = reader.integer("pid", 1, INT32_MAX);
  if (type == set_tracing) reader.choose("tracing", request.tracing);
  if (type == set_source) reader.choose("source", request.source);
  if (type == set_source || type == enable_breakpoint) request.on = reader.required_flag("on");
  if (type == enable_breakpoint || type == remove_breakpoint)
    request.breakpoint = reader.integer("breakpoint", 1, INT32_MAX);
  if (type == step && reader.has("count")) request.count = reader.integer("count", 1, debug::kLongestStep);
  if (type == add_breakpoint) {
    request.rule = reader.text("rule");
    reader.choose("action", request.action);
  } else if (type == launch) {
    request.device = reader.text("device");
    request.kernel = reader.text("kernel");
    request.size = reader.integer("size", 1, INT32_MAX);
  }
}

class DebugStateWriter {
 public:
  DebugStateWriter(std::string& out, Time origin) : json_(out), origin_(origin) {}

  void write(const debug::State& state) {
    json_.object([&] {
      list("programs", state.programs);
      switches(state);
      list("breakpoints", state.breakpoints);
      list("hits", state.hits);
      list("holds", state.holds);
      json_.object("probe", [&] {
        state.devices ? list("devices", *state.devices) : json_.field("devices", std::nullopt);
        list("kernels", probe::kSizedKernels);
        list("launches", state.launches);
      });
      list("fields", debug::break_fields());
    });
  }

 private:
  template <class Items>
  void list(std::string_view name, const Items& items) {
    json_.objects(name, items, [this](const auto& item) { this->members(item); });
  }
  std::int64_t since_origin(Time time) const { return (time - origin_).count(); }

  void switches(const debug::State& state) {
    json_.array("sources", [&] {
      for (std::size_t index = 0; index < debug::kSwitches; ++index) {
        json_.object([&] {
          json_.field("source", name_of(static_cast<debug::Switch>(index)));
          json_.field("title", kSwitchTitles[index]);
          json_.field("on", !state.is_off[index]);
        });
      }
    });
  }

  void members(const debug::ProgramView& program) {
    json_.field("pid", program.pid);
    json_.field("command", program.command);
    json_.field("tracing", name_of(program.tracing));
    json_.field("is_traced", program.is_traced);
  }

  void members(const debug::BreakpointView& breakpoint) {
    json_.field("id", breakpoint.id);
    json_.field("rule", breakpoint.rule);
    json_.field("action", name_of(breakpoint.action));
    json_.field("pid", breakpoint.pid);
    json_.field("on", breakpoint.on);
    json_.field("hits", breakpoint.hits);
    json_.objects("waiting_for", breakpoint.waiting_for, [&](const Error& unknown) {
      json_.field("name", unknown.message);
      json_.field("fix", unknown.fix);
    });
  }

  void members(const debug::Hit& hit) {
    json_.field("breakpoint", hit.breakpoint);
    json_.field("rule", hit.rule);
    json_.field("action", name_of(hit.action));
    json_.field("time_ns", since_origin(hit.time));
    json_.field("pid", hit.pid);
    json_.field("summary", hit.summary);
    json_.text_or_null("recording", hit.recording);
    json_.text_or_null("failure", hit.failure);
  }

  void members(const debug::HoldView& hold) {
    json_.field("pid", hold.pid);
    json_.field("command", hold.command);
    json_.field("state", hold.stop ? "held" : "stopping");
    hold.hit ? json_.object("hit", [&] { members(*hold.hit); }) : json_.field("hit", std::nullopt);
    json_.field("note", hold.note);
    json_.field("time_ns", hold.stop ? std::optional{since_origin(hold.stop->time)} : std::nullopt);
    json_.field("thread", hold.stop ? std::optional{hold.stop->thread} : std::nullopt);
    json_.field("before", hold.stop ? std::optional{hold.stop->before} : std::nullopt);
    list("stack", hold.stack);
    json_.text_or_null("stack_absent", hold.stack_absent);
    list("kernels", hold.kernels);
    list("memory", hold.memory);
    json_.objects("values", hold.values, [&](const auto& logged) {
      json_.field("name", logged.first);
      json_.field("value", logged.second);
    });
    json_.text_or_null("cuda_gdb", hold.cuda_gdb);
  }

  void members(const debug::FrameView& frame) {
    json_.field("function", frame.function);
    json_.text_or_null("file", frame.file);
    json_.field("line", frame.line > 0 ? std::optional{frame.line} : std::nullopt);
  }

  void members(const debug::KernelView& kernel) {
    const auto sides = [&](std::string_view name, const std::array<std::int64_t, 3>& lengths) {
      json_.array(name, [&] {
        for (const std::int64_t length : lengths) json_.value(length);
      });
    };
    json_.field("name", kernel.name);
    json_.field("start_ns", since_origin(kernel.start));
    json_.field("duration_ns", kernel.duration.count());
    json_.field("device", kernel.device);
    json_.field("stream", kernel.stream);
    sides("grid", kernel.shape.grid);
    sides("block", kernel.shape.block);
  }

  void members(const debug::MemoryView& pool) {
    json_.field("kind", name_of(pool.kind));
    json_.field("device", pool.device);
    json_.field("bytes", pool.bytes);
    json_.field("peak_bytes", pool.peak_bytes);
    json_.field("allocations", pool.allocations);
  }

  void members(const debug::ProbeDevice& device) {
    json_.field("id", device.id);
    json_.field("name", device.name);
  }

  void members(const probe::SizedKernel& kernel) {
    json_.field("kernel", kernel.name);
    json_.field("title", kernel.title);
    json_.field("unit", kernel.unit);
    json_.field("usual_size", kernel.usual_size);
    json_.field("largest_size", kernel.largest_size);
  }

  void members(const debug::LaunchView& launch) {
    json_.field("pid", launch.pid);
    json_.field("device", launch.device);
    json_.field("kernel", launch.kernel);
    json_.field("size", launch.size);
    json_.field("time_ns", since_origin(launch.time));
    json_.field("state", name_of(launch.state));
    json_.field("message", launch.message);
  }

  void members(const debug::BreakField& field) {
    json_.field("name", field.name);
    json_.field("unit", field.unit);
    json_.field("is_text", field.is_text);
    json_.field("help", field.help);
  }

  JsonWriter json_;
  Time origin_;
};

}  // namespace

Result<debug::Request> read_debug_request(std::string_view json) {
  formats::JsonParser parser;
  const formats::JsonValue* const message = parser.parse_text(json);
  if (!message || !message->is_object()) return Error{"a command must be an object"};
  DebugRequestReader reader{*message};
  debug::Request request;
  reader.choose("type", request.type);
  if (!reader.bad_choice) read_arguments(reader, request);
  if (const auto& fault = reader.bad_choice ? reader.bad_choice : reader.fault()) return *fault;
  return request;
}

std::string debug_result_json(const Status& status) {
  return json_object([&](JsonWriter& json) {
    json.field("ok", static_cast<bool>(status));
    if (status) return;
    json.field("message", status.error().message);
    json.field("fix", status.error().fix);
  });
}

std::string debug_state_json(const debug::State& state, Time origin) {
  std::string text;
  DebugStateWriter{text, origin}.write(state);
  return text;
}

}  // namespace warpglass

#include "server/signal/dispatcher.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "server/signal/calls.hpp"
#include "server/signal/gpu_memory.hpp"
#include "server/signal/limits.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kLargestInstantRequest = 4096;
constexpr std::size_t kLongestEchoedName = 200;
// Stands in the counters for a request that names no command of ours.
constexpr std::string_view kNoCommand = "none";

void report_ping(JsonWriter& json, const Counters& counters) {
  const auto memory = gpu_memory();
  json.field("status", "ok");
  json.field("gpu_available", memory.has_value());
  json.field("gpu_memory_used_mb", static_cast<double>(memory.value_or(GpuMemory{}).used_bytes) / 1e6);
  json.object("stats", [&] { counters.write_stats(json); });
}

void report_stats(JsonWriter& json, const Counters& counters) { counters.write_stats(json); }

void report_metrics(JsonWriter& json, const Counters& counters) { json.field("metrics", counters.prometheus_text()); }

void report_memory(JsonWriter& json, const Counters&) {
  const auto memory = gpu_memory();
  json.field("gpu_available", memory.has_value());
  json.field("device_id", memory ? memory->first_device : -1);
  json.field("used_bytes", memory ? memory->used_bytes : 0);
  json.field("total_bytes", memory ? memory->total_bytes : 0);
  if (!memory) return;
  json.field("pinned_bytes", memory->pinned_bytes);
  json.field("free_blocks", memory->free_blocks);
}

Status call_cleanup(Call& call) {
  free_spare_gpu_memory();
  malloc_trim(0);
  call.reply.json().field("status", "ok");
  call.reply.json().field("message", "GPU memory cleared");
  return {};
}

// A command reports at once, or is called by a worker, or is the batch.
struct CommandEntry {
  std::string_view name;
  void (*report)(JsonWriter&, const Counters&) = nullptr;
  Status (*call)(Call&) = nullptr;
};

constexpr std::array kCommands{CommandEntry{"ping", report_ping},
                               CommandEntry{"stats", report_stats},
                               CommandEntry{"memory", report_memory},
                               CommandEntry{"metrics", report_metrics},
                               CommandEntry{"cleanup", nullptr, call_cleanup},
                               CommandEntry{"psd", nullptr, call_psd},
                               CommandEntry{"spectrogram", nullptr, call_spectrogram},
                               CommandEntry{"wvd", nullptr, call_wvd},
                               CommandEntry{"cwd", nullptr, call_cwd},
                               CommandEntry{"fam", nullptr, call_fam},
                               CommandEntry{"rf_dna", nullptr, call_rf_dna},
                               CommandEntry{"cumulants", nullptr, call_cumulants},
                               CommandEntry{"scan", nullptr, call_scan},
                               CommandEntry{"lasso", nullptr, call_lasso},
                               CommandEntry{"ica", nullptr, call_ica},
                               CommandEntry{"locate", nullptr, call_locate},
                               CommandEntry{"batch"}};

std::string command_name_of(const JsonValue& object) {
  return lowercased(object["command"].text.substr(0, kLongestEchoedName));
}

const CommandEntry* find_command(std::string_view name) {
  const auto* found =
      std::find_if(kCommands.begin(), kCommands.end(), [&](const auto& each) { return each.name == name; });
  return found == kCommands.end() ? nullptr : found;
}

Message error_reply(std::string_view text) {
  Reply reply;
  reply.json().object([&] { reply.json().field("error", text); });
  return reply.finish();
}

double milliseconds_since(Time start) { return 1e3 * seconds(now() - start); }

}  // namespace

// One request on its way to a reply.
class Dispatcher::Exchange {
 public:
  Exchange(const Dispatcher& dispatcher, const Message& message, const std::atomic<bool>& is_cancelled)
      : dispatcher_(dispatcher), is_cancelled_(is_cancelled), request_(message) {}

  Message answer() {
    if (const std::size_t bytes = bytes_in(request_.frames()); bytes > kMostRequestBytes) {
      return fail(
          fmt::format("ValueError: the request has {}, over the limit of {}; send binary frames, or name a capture",
                      format_bytes(static_cast<std::int64_t>(bytes)), format_bytes(kMostRequestBytes)));
    }
    if (const Status parsed = request_.parse(); !parsed) return fail("Invalid JSON: " + parsed.error().message);
    if (const CommandEntry* command = find_command(command_name_of(request_.json()))) command_ = command;
    CallInput input{request_, request_.json(), dispatcher_.root_};
    std::string error;
    reply_.json().object([&] { error = write_result(request_.json(), input, started_); });
    finish(error);
    return reply_.finish();
  }

  Message fail(const std::string& error) {
    finish(error);
    return error_reply(error);
  }

 private:
  // Gives the error that it wrote, or nothing.
  std::string write_result(const JsonValue& object, CallInput& input, Time started) {
    JsonWriter& json = reply_.json();
    const std::string name = command_name_of(object);
    const CommandEntry* command = find_command(name);
    const Status done = command ? run(*command, object, input) : Error{"Unknown command: " + name};
    if (done) {
      json.field("processing_time_ms", milliseconds_since(started));
      return {};
    }
    const auto& [message, fix] = done.error();
    if (command == nullptr || message == kMissingSamples) {
      json.field("error", message);
      return message;
    }
    std::string error = is_cancelled_ ? "RuntimeError: the service is stopping, or the client has gone"
                                      : fmt::format("ValueError: {}{}{}", message, fix.empty() ? "" : "; ", fix);
    json.field("error", error);
    json.field("command", name);
    json.field("processing_time_ms", milliseconds_since(started));
    return error;
  }

  Status run(const CommandEntry& command, const JsonValue& object, CallInput& input) {
    if (command.report) {
      command.report(reply_.json(), dispatcher_.counters_);
      return {};
    }
    if (is_cancelled_) return Error{dsp::kCancelled};
    Fields fields{object, "a request"};
    const auto is_binary = fields.truth("binary");
    if (!fields.status()) return fields.status();
    if (command.call == nullptr) return run_batch(object, input, is_binary.value_or(false));
    reply_.set_binary(is_binary.value_or(is_batch_binary_));
    const dsp::Execution execution{.device = dispatcher_.device_,
                                   .progress = [this](double) { return !is_cancelled_; }};
    Call call{request_, object, {object["params"], "params"}, input, execution, reply_};
    Status done = command.call(call);
    if (done) samples_ += call.samples_read;
    return done;
  }

  Status run_batch(const JsonValue& object, CallInput& shared_input, bool is_binary) {
    if (&object != &request_.json()) return Error{"a batch cannot hold another"};
    const JsonValue& items = object["requests"];
    std::size_t count = 0;
    for (const JsonValue& item : items) {
      if (!item.is_object()) return Error{fmt::format("requests[{}] must be an object", count)};
      ++count;
    }
    if (items.type != JsonValue::Type::array || count > kMostBatchRequests)
      return Error{fmt::format("requests must be an array of at most {} objects", kMostBatchRequests)};
    is_batch_binary_ = is_binary;
    reply_.json().objects("results", items, [&](const JsonValue& item) {
      CallInput own_input{request_, item, dispatcher_.root_};
      write_result(item, CallInput::is_in(item) ? own_input : shared_input, now());
    });
    return {};
  }

  void finish(std::string_view error) const {
    const std::string_view name = command_ ? command_->name : kNoCommand;
    const Duration took = now() - started_;
    dispatcher_.counters_.count_request(name, error.empty() ? Outcome::success : Outcome::failed, took, samples_);
    if (!dispatcher_.log_ || (command_ && command_->report && error.empty())) return;
    dispatcher_.log_(fmt::format("{}: {}", name, error.empty() ? format_duration(took) : printable(error)));
  }

  const Dispatcher& dispatcher_;
  const std::atomic<bool>& is_cancelled_;
  const Time started_ = now();
  Request request_;
  Reply reply_;
  const CommandEntry* command_ = nullptr;
  bool is_batch_binary_ = false;
  std::uint64_t samples_ = 0;
};

Dispatcher::Dispatcher(Counters& counters, std::string root, dsp::Device device, Log log)
    : counters_(counters), root_(std::move(root)), device_(device), log_(std::move(log)) {}

bool Dispatcher::is_instant(const Message& request) {
  const std::size_t bytes = bytes_in(request);
  if (bytes > kLargestInstantRequest) return bytes > kMostRequestBytes;
  Request parsed{request};
  if (!parsed.parse()) return true;
  const CommandEntry* command = find_command(command_name_of(parsed.json()));
  return command == nullptr || command->report != nullptr;
}

Message Dispatcher::answer(const Message& request, const std::atomic<bool>& is_cancelled) const noexcept {
  try {
    return Exchange{*this, request, is_cancelled}.answer();
  } catch (const std::bad_alloc&) {
    return Exchange{*this, request, is_cancelled}.fail("MemoryError: the service ran out of memory");
  } catch (const std::exception& failure) {
    return Exchange{*this, request, is_cancelled}.fail(fmt::format("RuntimeError: {}", failure.what()));
  }
}

Message Dispatcher::refuse(std::string_view reason) const {
  counters_.count_request(kNoCommand, Outcome::refused, {}, 0);
  const std::string error = fmt::format("Busy: {}", reason);
  if (log_) log_(error);
  return error_reply(error);
}

}  // namespace warpglass::service

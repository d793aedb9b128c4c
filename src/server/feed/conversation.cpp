#include "server/feed/conversation.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace warpglass::feed {
namespace {

constexpr int kMessagesInSecond = 200;
constexpr int kMostPastRate = 1000;
constexpr int kMostUnanswered = 16;
constexpr std::int64_t kMostFoundSpans = 1000;
constexpr std::int64_t kLargestId = std::int64_t{1} << 53;
constexpr std::size_t kLongestQuote = 40;

// Writes a value that may be an error instead.
template <class Value, class Write>
Result<Outgoing> written(const Result<Value>& value, Write write) {
  return value ? Result<Outgoing>{write(*value)} : value.error();
}

}  // namespace

std::string error_message(std::string_view id, std::string_view code, const Error& error) {
  return json_of_type("error", [&](JsonWriter& json) {
    json.raw_field("id", id);
    json.field("code", code);
    json.field("message", error.message);
    json.text_or_null("fix", error.fix);
  });
}

void Conversation::refuse(const std::string& id, std::string_view code, const Error& error) const {
  viewer_->send(error_message(id, code, error));
}

bool Conversation::is_within_rate() {
  constexpr Duration kSecond = std::chrono::seconds{1};
  const Time time = now();
  const bool is_within = paid_until_ < time + kSecond;
  if (is_within) paid_until_ = std::max(paid_until_, time) + kSecond / kMessagesInSecond;
  past_rate_ = is_within ? std::max(past_rate_ - 1, 0) : past_rate_ + 1;
  if (past_rate_ >= kMostPastRate) viewer_->socket().close(net::CloseCode::against_policy, "too many messages");
  return is_within;
}

void Conversation::on_message(std::string_view bytes, bool is_binary) {
  const formats::JsonValue* message = is_binary ? nullptr : parser_.parse_text(bytes);
  const bool is_object = message && message->is_object();
  RequestReader request{is_object ? *message : formats::kMissingValue, feed_.origin()};
  const std::int64_t number = request.has("id") ? request.integer("id", 0, kLargestId) : 0;
  const std::string id = request.has("id") && !request.fault() ? std::to_string(number) : "null";
  if (!is_within_rate())
    return refuse(id, "busy", {fmt::format("over {} messages came in a second", kMessagesInSecond)});
  if (!is_object) return refuse(id, "bad-message", {"a message must be text that holds one JSON object"});

  const std::string type = request.text("type");
  if (request.fault()) return refuse(id, "bad-message", *request.fault());
  if (type == "ping") {
    return viewer_->send(json_of_type("pong", [&](JsonWriter& json) {
      json.raw_field("id", id);
      json.field("now", (feed_.greeting().extent.end - feed_.origin()).count());
    }));
  }
  if (type == "subscribe") return subscribe(id, request);
  if (type == "debug") return command(id, request);
  std::optional<Job> job = zooming_job(type, request);
  if (!job) job = summing_job(type, request);
  if (!job)
    return refuse(id, "bad-message",
                  {fmt::format("there is no request '{}'", shortened(printable(type), kLongestQuote))});
  request.fault() ? refuse(id, "bad-message", *request.fault()) : start(id, std::move(*job));
}

void Conversation::subscribe(const std::string& id, RequestReader& request) {
  Selection selection = request.selection();
  selection.channels = request.channels();
  const auto after = request.has("after") ? std::optional{request.integer("after", 0, kLargestId)} : std::nullopt;
  if (request.fault()) return refuse(id, "bad-message", *request.fault());
  feed_.hub_.subscribe(*viewer_, std::move(selection), after);
  if (request.has("id")) viewer_->send(json_of_type("answer", [&](JsonWriter& json) { json.raw_field("id", id); }));
}

void Conversation::command(const std::string& id, RequestReader& request) {
  std::string json = request.json("command");
  if (!viewer_->may_control()) return refuse(id, "forbidden", {"this token is read-only"});
  if (request.fault()) return refuse(id, "bad-message", *request.fault());
  if (!feed_.debug_) return refuse(id, "failed", {"nothing here can be controlled"});
  feed_.debug_->command(std::move(json), [id, viewer = viewer_](std::string_view result) {
    viewer->send(json_of_type("answer", [&](JsonWriter& answer) {
      answer.raw_field("id", id);
      answer.raw_field("result", result);
    }));
  });
}

std::optional<Conversation::Job> Conversation::zooming_job(std::string_view type, RequestReader& request) const {
  if (type == "history") {
    return Job{[window = request.window(), wanted = request.selection()](const History& history, AnswerWriter& out) {
      return written(zoom(history, window, wanted),
                     [&](const Scene& scene) { return out.scene(scene, window, wanted); });
    }};
  }
  if (type == "idle") {
    return Job{[window = request.window(), &feed = feed_](const History&, AnswerWriter& out) {
                 const auto verdict = feed.verdict();
                 return written(verdict ? zoom_idle(*(*verdict)->idle, window) : verdict.error(),
                                [&](const auto& rows) { return out.idle(rows, window); });
               },
               !feed_.has_verdict()};
  }
  if (type == "span") {
    const SpanPick pick{request.id<TrackId>("track"), request.time("at"),
                        request.has("slack") ? request.duration("slack") : Duration{},
                        request.has("name") ? request.id<NameId>("name") : NameId{}};
    return Job{[pick](const History& history, AnswerWriter& out) {
      return written(span_details(history, pick), [&](const SpanDetails& details) { return out.details(details); });
    }};
  }
  if (type == "search") {
    Search search{request.text("text"), {}, request.flag("backward")};
    const TimeRange all{feed_.origin() - Duration{kLargestId}, feed_.origin() + Duration{kLargestId}};
    search.from = request.has("from") ? request.time("from") : search.is_backward ? all.end : all.start;
    if (request.has("limit")) search.limit = request.integer("limit", 1, kMostFoundSpans);
    return Job{[search](const History& history, AnswerWriter& out) {
      return written(search_spans(history, search), [&](const Found& found) { return out.found(found); });
    }};
  }
  return std::nullopt;
}

std::optional<Conversation::Job> Conversation::summing_job(std::string_view type, RequestReader& request) const {
  Job job{.is_slow = true};
  if (type == "report") {
    job.work = [range = request.range()](const History& history, AnswerWriter& out) {
      return written(report_of_range(history, range), [&](const auto& json) { return out.document("report", json); });
    };
  } else if (type == "diff") {
    job.work = [&feed = feed_](const History&, AnswerWriter& out) {
      return written(feed.diff(), [&](const auto& json) { return out.document("diff", json); });
    };
  } else if (type == "stacks") {
    job.work = [range = request.range(), wanted = request.selection()](const History& history, AnswerWriter& out) {
      return written(count_stacks(history, range, wanted), [&](const auto& counts) { return out.stacks(counts); });
    };
  } else if (type == "memory") {
    job.work = [window = request.window()](const History& history, AnswerWriter& out) {
      return written(memory_use(history, window), [&](const MemoryUse& use) { return out.memory(use); });
    };
  } else if (type == "transfers") {
    job.work = [window = request.window()](const History& history, AnswerWriter& out) {
      return written(tally_transfers(history, window),
                     [&](const Transfers& all) { return out.transfers(all, window); });
    };
  } else if (type == "faults") {
    job.work = [range = request.range(), &feed = feed_](const History& history, AnswerWriter& out) {
      return written(recorded_faults(history, range), [&](std::vector<TimelineFault> faults) {
        for (TimelineFault& fault : feed.machine_faults(*history.catalog, range)) faults.push_back(std::move(fault));
        return out.faults(std::move(faults));
      });
    };
  }
  return job.work ? std::optional{std::move(job)} : std::nullopt;
}

void Conversation::start(const std::string& id, Job job) {
  // Answers are made only as fast as the viewer takes them.
  constexpr std::size_t kMostUntakenBytes = 32 << 20;
  if (viewer_->unanswered >= kMostUnanswered || viewer_->socket().queued_bytes() > kMostUntakenBytes)
    return refuse(id, "busy", {"too many requests are unanswered, or their answers untaken"});
  ++viewer_->unanswered;
  (job.is_slow ? feed_.slow_ : feed_.quick_)->post([id, work = std::move(job.work), viewer = viewer_, &feed = feed_] {
    if (!viewer->socket().is_connected()) return;
    Result<SharedHistory> history;
    const auto answer = guarded<Outgoing>([&]() -> Result<Outgoing> {
      history = feed.history();
      if (!history) return history.error();
      AnswerWriter writer{id, **history};
      return work(**history, writer);
    });
    --viewer->unanswered;
    answer ? viewer->send(*answer, *(*history)->catalog) : viewer->send(error_message(id, "failed", answer.error()));
  });
}

}  // namespace warpglass::feed

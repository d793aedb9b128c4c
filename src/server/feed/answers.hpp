#pragma once

// The answers of docs/protocol.md.

#include "server/feed/history/idle_history.hpp"
#include "server/feed/history/lookups.hpp"
#include "server/feed/history/tallies.hpp"
#include "server/feed/messages.hpp"

namespace warpglass::feed {

// Writes the answer to one request. The history must outlive it.
class AnswerWriter {
 public:
  // `id` is JSON.
  AnswerWriter(std::string id, const History& history) : id_(std::move(id)), history_(history) {}

  Outgoing scene(const Scene& scene, const Window& window, const Selection& selection, bool has_details = false) const;
  Outgoing idle(const std::vector<IdleRow>& rows, const Window& window) const;
  Outgoing details(const SpanDetails& details);
  Outgoing found(const Found& found);
  Outgoing stacks(const std::map<StackId, StackCount>& counts);
  Outgoing memory(const MemoryUse& use);
  Outgoing transfers(const Transfers& transfers, const Window& window);
  Outgoing faults(std::vector<TimelineFault> faults);
  Outgoing document(std::string_view key, std::string_view json);

 private:
  std::string header(Fields fields) const;
  Outgoing text(Fields fields);
  void write_span(JsonWriter& json, const Span& span);
  void write_spans(JsonWriter& json, std::string_view key, const std::vector<Span>& spans);
  std::int64_t offset(Time time) const { return (time - history_.origin).count(); }

  std::string id_;
  const History& history_;
  References references_;
};

}  // namespace warpglass::feed

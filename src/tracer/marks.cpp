// What a program sends through libwarpglass. It needs no GPU.

#include <map>

#include "tracer/profile.hpp"
#include "tracer/range_flags.hpp"
#include "tracer/ranges.hpp"
#include "tracer/session.hpp"
#include "wire/marks_table.hpp"

namespace warpglass::tracer {
namespace {

// For each recorder to be told. Used only within a batch, which is its lock.
struct DescribedModels {
  std::map<std::uint32_t, std::string> json;
  unsigned changes_seen = 0;
};

DescribedModels& described_models() {
  return *per_process(+[] { return new DescribedModels; });
}

template <class Body>
void with_session(Body&& body) noexcept {
  Session* const session = Session::current();
  if (!session) return;
  session->guard([&] {
    session->listen();
    body(*session);
  });
}

void send_model(wire::Producer::Batch& batch, std::uint32_t number, std::string_view json) {
  for (std::uint32_t at = 0; at < json.size(); at += wire::kMostTextBytes)
    batch.essential(wire::ModelPart{number, at, static_cast<std::uint32_t>(json.size())}, json.substr(at));
}

void tell_new_recorder(wire::Producer& producer, wire::Producer::Batch& batch) {
  DescribedModels& models = described_models();
  if (std::exchange(models.changes_seen, producer.changes()) == producer.changes()) return;
  for (const auto& [number, json] : models.json) send_model(batch, number, json);
}

bool are_values_taken() noexcept {
  bool are_taken = false;
  with_session([&](Session& session) { are_taken = session.takes_values(); });
  return are_taken;
}

void send_mark(const char* name) noexcept {
  with_session([&](Session& session) {
    session.pass_gate("mark", name);
    if (session.is_tracing()) session.producer().batch().event(wire::Mark{nanoseconds(now()), thread_id()}, name);
  });
}

void send_values(const char* const* names, const double* values, std::size_t count, std::int64_t time) noexcept {
  with_session([&](Session& session) {
    session.pass_gate("log", names[0]);
    if (!session.takes_values()) return;
    const wire::Values record{time != 0 ? time : nanoseconds(now()), thread_id()};
    auto batch = session.producer().batch();
    tell_new_recorder(session.producer(), batch);
    for (std::size_t at = 0; at < count; at += wire::Values::kMostValues)
      batch.values(record, {names + at, std::min(count - at, wire::Values::kMostValues)}, values + at);
  });
}

void send_notice(const char* text) noexcept {
  with_session([&](Session& session) { session.producer().batch().essential(wire::Notice{}, text); });
}

void keep_model(std::uint32_t number, const char* json) noexcept {
  with_session([&](Session& session) {
    auto batch = session.producer().batch();
    auto& kept = described_models().json;
    if (std::string_view{json}.size() > wire::ModelPart::kMostBytes ||
        (kept.size() == wire::ModelPart::kMostModels && !kept.contains(number))) {
      return send_notice("a model's topology was left out: a process may describe 16, of 1 MiB each");
    }
    tell_new_recorder(session.producer(), batch);
    send_model(batch, number, kept[number] = json);
  });
}

}  // namespace

WARPGLASS_ENTRY_POINT const wire::MarksTable* InitializeInjectionMarks() {
  static constexpr wire::MarksTable kTable{.size = sizeof kTable,
                                           .takes_values = are_values_taken,
                                           .begin_range = begin_marked_range,
                                           .end_range = end_marked_range,
                                           .mark = send_mark,
                                           .log = send_values,
                                           .describe_model = keep_model,
                                           .notice = send_notice,
                                           .keep_flag = keep_range_flag,
                                           .start_profile = start_own_profile,
                                           .stop_profile = stop_own_profile};
  return &kTable;
}

}  // namespace warpglass::tracer

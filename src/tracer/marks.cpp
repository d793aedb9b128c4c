// What a program sends through libwarpglass. It needs no GPU.

#include <map>

#include "tracer/session.hpp"
#include "wire/marks_table.hpp"

namespace warpglass::tracer {
namespace {

// Set in the ids of these ranges, to keep them apart from NVTX's and CUPTI's.
constexpr std::uint64_t kMarkedRange = std::uint64_t{1} << 62;

// For each recorder to be told. Used only within a batch, which is its lock.
struct DescribedModels {
  std::map<std::uint32_t, std::string> json;
  unsigned told_attachment = 0;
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
  if (std::exchange(models.told_attachment, producer.attachments()) == producer.attachments()) return;
  for (const auto& [number, json] : models.json) send_model(batch, number, json);
}

bool are_values_taken() noexcept {
  bool are_taken = false;
  with_session([&](Session& session) { are_taken = session.takes_values(); });
  return are_taken;
}

std::uint64_t begin_marked_range(const char* name) noexcept {
  static std::atomic<std::uint64_t> begun = 0;
  std::uint64_t sent = 0;
  with_session([&](Session& session) {
    session.pass_gate("range", name);
    if (!session.is_tracing()) return;
    const std::uint64_t range = kMarkedRange | ++begun;
    if (session.producer().batch().event(wire::RangeBegin{nanoseconds(now()), range, thread_id()}, name)) sent = range;
  });
  return sent;
}

void end_marked_range(std::uint64_t range) noexcept {
  with_session([&](Session& session) {
    session.producer().batch().essential(wire::RangeEnd{nanoseconds(now()), range});
  });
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
  static constexpr wire::MarksTable kTable{sizeof kTable, are_values_taken, begin_marked_range, end_marked_range,
                                           send_mark,     send_values,      keep_model,         send_notice};
  return &kTable;
}

}  // namespace warpglass::tracer

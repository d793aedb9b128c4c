// Receives NVTX calls directly, not through CUPTI: they then work before CUDA starts, with any CUPTI and with none.

#include <array>
#include <set>

#include "tracer/nvtx_abi.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {
namespace {

using nvtx::Attributes;
using nvtx::Handle;

constexpr std::size_t kDeepestNesting = 256;

// Plain data, because programs pop ranges in exit handlers, after thread-local destructors have run.
struct PushedRanges {
  struct Entry {
    Handle domain;
    std::uint64_t range;
  };
  std::array<Entry, kDeepestNesting> entries;
  std::size_t depth;
  std::size_t too_deep;

  int depth_in(Handle domain) const {
    int count = 0;
    for (std::size_t at = 0; at < depth; ++at) count += entries[at].domain == domain ? 1 : 0;
    return count;
  }
};
thread_local PushedRanges pushed;
std::atomic<std::uint64_t> ranges_begun = 0;

std::string_view text_of(const char* text, std::string&) { return text ? text : ""; }

std::string_view text_of(const wchar_t* text, std::string& storage) {
  for (; text && *text != 0; ++text) append_utf8(storage, static_cast<char32_t>(*text));
  return storage;
}

std::string_view text_of(const Attributes* attributes, std::string& storage) {
  if (!attributes || attributes->size < sizeof(Attributes)) return {};
  if (attributes->message_type == nvtx::kWideMessage)
    return text_of(static_cast<const wchar_t*>(attributes->message), storage);
  const bool is_text =
      attributes->message_type == nvtx::kAsciiMessage || attributes->message_type == nvtx::kRegisteredMessage;
  return is_text ? text_of(static_cast<const char*>(attributes->message), storage) : "";
}

// Stamps a record and names it by the message, after its domain if it has one. Returns whether it was sent.
template <class Record, class Message>
bool send(Record record, Handle domain, Message message) noexcept {
  Session* const session = Session::current();
  bool is_sent = false;
  if (!session) return is_sent;
  session->guard([&] {
    // With no tracer of device work, nothing else would hear of a recorder, of the end of a delay, or of a hold.
    session->listen();
    if (!session->is_tracing()) return;
    std::string storage;
    std::string_view name = text_of(message, storage);
    if (domain) name = storage = std::string(domain).append(":").append(name);
    session->pass_gate("NVTX", name);
    record.time = nanoseconds(now());
    is_sent = session->producer().batch().event(record, name);
  });
  return is_sent;
}

template <class Message>
void domain_mark(Handle domain, Message message) noexcept {
  send(wire::Mark{.thread = thread_id()}, domain, message);
}

template <class Message>
std::uint64_t domain_start(Handle domain, Message message) noexcept {
  const std::uint64_t range = wire::kFirstNvtxRange + ++ranges_begun;
  return send(wire::RangeBegin{.range = range, .thread = thread_id()}, domain, message) ? range : 0;
}

void domain_end(Handle, std::uint64_t range) noexcept {
  Session* const session = Session::current();
  if (!session || range == 0) return;
  session->guard([&] { session->producer().batch().essential(wire::RangeEnd{nanoseconds(now()), range}); });
}

template <class Message>
int domain_push(Handle domain, Message message) noexcept {
  const int depth = pushed.depth_in(domain);
  if (pushed.depth < kDeepestNesting) {
    pushed.entries[pushed.depth++] = {domain, domain_start(domain, message)};
  } else {
    ++pushed.too_deep;
    if (Session* const session = Session::current()) session->producer().count_dropped(1);
  }
  return depth;
}

int domain_pop(Handle domain) noexcept {
  if (pushed.too_deep > 0) {
    --pushed.too_deep;
    return pushed.depth_in(domain);
  }
  for (std::size_t at = pushed.depth; at-- > 0;) {
    if (pushed.entries[at].domain != domain) continue;
    domain_end(domain, pushed.entries[at].range);
    for (--pushed.depth; at < pushed.depth; ++at) pushed.entries[at] = pushed.entries[at + 1];
    return pushed.depth_in(domain);
  }
  return -1;
}

// The handle of a domain or a registered string is its text, kept for good.
template <class Text>
Handle keep(Text text) noexcept {
  struct Kept {
    std::mutex mutex;
    std::set<std::string, std::less<>> texts;
  };
  try {
    Kept& kept = *per_process(+[] { return new Kept; });
    std::string storage;
    const std::scoped_lock lock{kept.mutex};
    return kept.texts.emplace(text_of(text, storage)).first->c_str();
  } catch (...) {
    return "";
  }
}

template <class Text>
void name_thread(std::uint32_t thread, Text name) noexcept {
  if (Session* const session = Session::current()) {
    std::string storage;
    session->guard([&] { session->producer().batch().standing(wire::ThreadName{thread}, text_of(name, storage)); });
  }
}

class Table {
 public:
  Table(const nvtx::Callbacks& callbacks, nvtx::Module module) {
    if (callbacks.get_function_table(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <class Function>
  void set(unsigned index, Function* function) const {
    if (index < size_ && slots_[index]) *slots_[index] = reinterpret_cast<nvtx::Function>(function);
  }

 private:
  nvtx::Function** slots_ = nullptr;
  unsigned size_ = 0;
};

// NVTX lists each call three times: with attributes, with narrow text and with wide text.
template <class Message>
void set_default_domain_calls(const Table& core, unsigned form) {
  core.set(
      nvtx::kMarkEx + form, +[](Message message) { domain_mark(nullptr, message); });
  core.set(
      nvtx::kRangeStartEx + form, +[](Message message) { return domain_start(nullptr, message); });
  core.set(
      nvtx::kRangePushEx + form, +[](Message message) { return domain_push(nullptr, message); });
}

void install(const nvtx::Callbacks& callbacks) {
  const Table core{callbacks, nvtx::Module::core};
  set_default_domain_calls<const Attributes*>(core, 0);
  set_default_domain_calls<const char*>(core, 1);
  set_default_domain_calls<const wchar_t*>(core, 2);
  core.set(
      nvtx::kRangeEnd, +[](std::uint64_t range) { domain_end(nullptr, range); });
  core.set(
      nvtx::kRangePop, +[] { return domain_pop(nullptr); });
  core.set(nvtx::kNameOsThreadA, name_thread<const char*>);
  core.set(nvtx::kNameOsThreadA + 1, name_thread<const wchar_t*>);

  const Table domains{callbacks, nvtx::Module::domains};
  domains.set(nvtx::kDomainMarkEx, domain_mark<const Attributes*>);
  domains.set(nvtx::kDomainRangeStartEx, domain_start<const Attributes*>);
  domains.set(nvtx::kDomainRangeEnd, domain_end);
  domains.set(nvtx::kDomainRangePushEx, domain_push<const Attributes*>);
  domains.set(nvtx::kDomainRangePop, domain_pop);
  domains.set(
      nvtx::kDomainRegisterStringA, +[](Handle, const char* text) { return keep(text); });
  domains.set(
      nvtx::kDomainRegisterStringA + 1, +[](Handle, const wchar_t* text) { return keep(text); });
  domains.set(nvtx::kDomainCreateA, keep<const char*>);
  domains.set(nvtx::kDomainCreateA + 1, keep<const wchar_t*>);
}

}  // namespace

// Called once by each library of the program that has NVTX compiled in.
WARPGLASS_ENTRY_POINT int InitializeInjectionNvtx2(nvtx::GetExportTable get_export_table) {
  const auto* callbacks = static_cast<const nvtx::Callbacks*>(get_export_table(nvtx::kCallbacksTable));
  if (!callbacks) return 0;
  install(*callbacks);
  return 1;
}

}  // namespace warpglass::tracer

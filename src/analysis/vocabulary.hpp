#pragma once

#include <vector>

#include "base/api_calls.hpp"
#include "base/copy_kind.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// In order of precedence: time that several cover belongs to the first.
enum class Work : std::uint8_t { compute, communication, copy };

inline constexpr std::string_view kProfilerStep = "ProfilerStep";

// What the names of a recording mean, worked out once for each.
class Vocabulary {
 public:
  explicit Vocabulary(const Catalog& catalog) : catalog_(catalog), meanings_(catalog.names.id_limit()) {}

  const Catalog& catalog() const { return catalog_; }
  DeviceId device_of(const Span& span) const { return catalog_.tracks[span.track].device; }
  ProcessId process_of(const Span& span) const { return catalog_.tracks[span.track].process; }

  // Of device work.
  Work work_of(const Span& span) const {
    if (span.kind == SpanKind::copy) return Work::copy;
    return span.kind == SpanKind::kernel && meaning_of(span.name).communicates ? Work::communication : Work::compute;
  }
  CopyKind copy_kind(const Span& copy) const { return meaning_of(copy.name).copy; }
  CallRole role_of(const Span& span) const {
    return span.kind == SpanKind::call ? meaning_of(span.name).role : CallRole::other;
  }
  // Of a host thread. Older PyTorch records its steps as operators.
  bool is_host_range(const Span& span) const {
    const bool is_range = span.kind == SpanKind::range || (span.kind == SpanKind::op && meaning_of(span.name).is_step);
    return is_range && !is_set(device_of(span));
  }

 private:
  struct Meaning {
    bool known = false;
    bool communicates = false;
    bool is_step = false;
    CallRole role{};
    CopyKind copy;
  };

  const Meaning& meaning_of(NameId name) const {
    Meaning& meaning = meanings_[index_of(name)];
    if (!meaning.known) meaning = read(catalog_.text(name));
    return meaning;
  }
  static Meaning read(std::string_view name);

  const Catalog& catalog_;
  mutable std::vector<Meaning> meanings_;
};

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

}  // namespace warpglass

#pragma once

#include <deque>
#include <unordered_map>

#include "analysis/places.hpp"
#include "base/api_calls.hpp"
#include "model/timeline.hpp"

namespace warpglass {

struct HostCall {
  TimeRange range;
  Link link{};
  TrackId thread{};
  NameId name{};
  PlaceId place{};
  CallRole role{};
};

// What the host was doing at some time, as far as is known.
struct HostClue {
  PlaceId place{};
  NameId activity{};
  NameId state{};
  bool in_data_loader = false;
};

// Follows the Python frames and operators of an imported trace, to tell which line of the user's a call came from.
class CallSites {
 public:
  explicit CallSites(Places& places) : places_(places) {}

  // Takes frames, operators and ranges, and gives the place that each stands for itself.
  PlaceId enter(const Span& scope);
  PlaceId of_call(const Span& call);

 private:
  struct Open {
    Time end;
    PlaceId place{};
  };

  std::vector<Open>& open_at(const Span& span);

  Places& places_;
  std::unordered_map<TrackId, std::vector<Open>> open_;
};

// What the threads that feed one device have done since it last had work.
class HostHistory {
 public:
  explicit HostHistory(const Catalog& catalog) : catalog_(catalog) {}

  void add_call(const HostCall& call);
  void add_scope(const Span& scope, PlaceId place);
  // Gives the call that the thread was in, if any.
  const HostCall* add_sample(const Event& sample, const HostClue& clue);
  void forget_before(Time time);

  const std::deque<HostCall>& calls() const { return calls_; }
  // The end of the last call that has been forgotten.
  Time quiet_since() const { return quiet_since_; }

  // The innermost of the user's frames, and of the operators and ranges, that cover most of a stretch. The host
  // made no call for `quiet`, of which the stretch is the end.
  HostClue scopes_over(TimeRange stretch, Duration quiet) const;
  template <class Visit>
  void for_each_sample_in(TimeRange stretch, Visit&& visit) const {
    auto next =
        std::partition_point(samples_.begin(), samples_.end(), [&](const auto& s) { return s.first < stretch.start; });
    for (; next != samples_.end() && next->first < stretch.end; ++next) visit(next->second);
  }

 private:
  struct Scope {
    TimeRange range;
    NameId name{};
    PlaceId place{};
    bool is_frame = false;
  };

  const Catalog& catalog_;
  std::deque<HostCall> calls_;
  std::deque<std::pair<Time, HostClue>> samples_;
  std::vector<Scope> scopes_;
  std::size_t scopes_kept_ = 0;  // when they were last weeded
  Time quiet_since_ = TimeRange{}.start;
};

}  // namespace warpglass

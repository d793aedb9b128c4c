#include "server/feed/follower.hpp"

#include "server/feed/frames.hpp"

namespace warpglass::feed {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostQueuedBytes = 256 << 10;
constexpr std::size_t kNegligibleBytes = 2 << 10;
constexpr Duration kRound = 500ms;
constexpr Duration kTolerableLag = 1s;
// Folding more would hold up the others.
constexpr Duration kLongestFolded = 3s;
constexpr std::int64_t kCoarseBuckets = 8;
constexpr int kMostRoundsToRecover = 64;
constexpr Duration kCoarsePause = 50ms;

FrameWriter rows_frame(const Broadcast& broadcast, const Batch& batch) {
  const std::string header = json_of_type("rows", [&](JsonWriter& json) {
    json.field("sequence", batch.sequence);
    json.field("now", (batch.sent - broadcast.origin).count());
  });
  return {header, broadcast.catalog, broadcast.origin};
}

}  // namespace

Outgoing Broadcast::frame(std::int64_t sequence, const Selection& selection) {
  const bool is_newest = sequence + 1 == backlog.end();
  if (is_newest && std::exchange(framed_sequence, sequence) != sequence) frames.clear();
  for (const auto& [wanted, made] : frames) {
    if (sequence == framed_sequence && wanted == selection) return made;
  }
  FrameWriter writer = rows_frame(*this, backlog.at(sequence));
  writer.add(backlog.at(sequence).rows, selection);
  return is_newest ? frames.emplace_back(selection, writer.take()).second : writer.take();
}

void Follower::subscribe(Selection selection, std::optional<std::int64_t> after, const Backlog& backlog) {
  if (after || !selection_.has_rows()) next_ = after ? std::min(*after + 1, backlog.end()) : backlog.end();
  if (after) last_lag_.reset();
  selection_ = std::move(selection);
}

bool Follower::has_room() const { return viewer_->socket().queued_bytes() < kMostQueuedBytes; }

// Gives whether it now has the latest.
bool Follower::send_notice(const Broadcast& broadcast, Topic topic) {
  const auto notice = broadcast.notices.find(topic);
  if (notice == broadcast.notices.end() || notices_[topic] == notice->second.bytes) return true;
  if (!has_room()) return false;
  notices_[topic] = notice->second.bytes;
  viewer_->socket().send(notice->second);
  return true;
}

void Follower::set_pace(bool is_coarse) {
  is_coarse_ = is_coarse;
  good_rounds_ = 0;
  last_lag_.reset();
  // So that a link that is just too slow does not go back and forth.
  if (is_coarse) rounds_to_recover_ = std::min(2 * rounds_to_recover_, kMostRoundsToRecover);
  viewer_->send(json_of_type("pace", [&](JsonWriter& json) { json.field("pace", is_coarse ? "coarse" : "full"); }));
}

void Follower::judge_pace(const Backlog& backlog, Time time) {
  const Duration lag = next_ >= backlog.end()    ? Duration{}
                       : next_ < backlog.first() ? Backlog::kKept
                                                 : time - backlog.at(next_).sent;
  const auto before = std::exchange(last_lag_, lag);
  if (lag > kTolerableLag && before && lag >= *before) set_pace(true);
}

void Follower::skip_to(std::int64_t sequence, const Broadcast& broadcast, Time time) {
  const Time from = broadcast.backlog.earliest_since(next_).value_or(broadcast.origin);
  const Time to = sequence < broadcast.backlog.end() ? broadcast.backlog.at(sequence).sent : time;
  next_ = sequence;
  viewer_->send(json_of_type("gap", [&](JsonWriter& json) {
    json.field("sequence", sequence - 1);
    write_range(json, {from, to}, broadcast.origin);
  }));
}

void Follower::send_coarse(const Broadcast& broadcast, Time time) {
  const Backlog& backlog = broadcast.backlog;
  std::int64_t first = std::max(next_, backlog.first());
  while (first < backlog.end() && time - backlog.at(first).sent > kLongestFolded) ++first;
  if (first > next_) skip_to(first, broadcast, time);
  if (next_ < backlog.end()) {
    const Duration length = std::max(time - backlog.at(next_).sent, kRound);
    SceneFold fold{broadcast.catalog, selection_, bucket_width_for(length / kCoarseBuckets)};
    for (; next_ < backlog.end(); ++next_) {
      for_each_row_list(backlog.at(next_).rows, [&](const auto& rows) {
        for (const auto& row : rows) fold.add(row);
      });
    }
    FrameWriter writer = rows_frame(broadcast, backlog.at(next_ - 1));
    writer.add(fold.take(), selection_);
    viewer_->send(writer.take(), broadcast.catalog);
  }
  if (++good_rounds_ >= rounds_to_recover_) set_pace(false);
}

std::optional<Duration> Follower::send(Broadcast& broadcast, Time time) {
  const Backlog& backlog = broadcast.backlog;
  const bool was_drained = viewer_->socket().queued_bytes() <= kNegligibleBytes;
  bool has_all = !selection_.has(Channel::debug) || send_notice(broadcast, Topic::debug);
  has_all &= !selection_.has(Channel::telemetry) || send_notice(broadcast, Topic::health);
  has_all &= !selection_.has(Channel::profiler) || send_notice(broadcast, Topic::verdict);
  if (!selection_.has_rows()) next_ = backlog.end();

  if (!is_coarse_ && next_ < backlog.first() && has_room()) skip_to(backlog.first(), broadcast, time);
  for (; !is_coarse_ && next_ >= backlog.first() && next_ < backlog.end() && has_room(); ++next_)
    viewer_->send(broadcast.frame(next_, selection_), broadcast.catalog);
  if (time >= next_round_) {
    next_round_ = time + kRound;
    if (!is_coarse_) {
      judge_pace(backlog, time);
    } else if (was_drained) {
      send_coarse(broadcast, time);
    } else {
      good_rounds_ = 0;
    }
  }

  has_all = has_all && next_ == backlog.end() && send_notice(broadcast, Topic::ended);
  if (is_coarse_) return kCoarsePause;
  return has_all ? std::nullopt : std::optional{next_ < backlog.end() ? kLiveInterval : kCoarsePause};
}

}  // namespace warpglass::feed

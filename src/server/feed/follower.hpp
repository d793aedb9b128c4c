#pragma once

#include <map>

#include "server/feed/backlog.hpp"
#include "server/feed/selection.hpp"
#include "server/feed/viewer.hpp"

namespace warpglass::feed {

// Messages of which only the latest matters, in the order in which a viewer gets them.
enum class Topic : std::uint8_t { debug, health, verdict, ended };

// What is sent to all viewers, as it stands.
struct Broadcast {
  const Catalog& catalog;
  Time origin;
  Backlog backlog;
  std::map<Topic, net::SocketMessage> notices;

  // Those of the newest batch are made once for all viewers who want the same.
  Outgoing frame(std::int64_t sequence, const Selection& selection);

  std::int64_t framed_sequence = 0;
  std::vector<std::pair<Selection, Outgoing>> frames;
};

// One viewer's place in a broadcast. It hands the socket no more than that is taking, so a viewer that falls behind
// costs no memory, and can be given less.
class Follower {
 public:
  explicit Follower(std::shared_ptr<Viewer> viewer) : viewer_(std::move(viewer)) { selection_.channels.reset(); }

  Viewer& viewer() const { return *viewer_; }
  const Selection& selection() const { return selection_; }
  void subscribe(Selection selection, std::optional<std::int64_t> after, const Backlog& backlog);
  // Gives how soon it should be called again, if there is no news before.
  std::optional<Duration> send(Broadcast& broadcast, Time time);

 private:
  bool has_room() const;
  bool send_notice(const Broadcast& broadcast, Topic topic);
  void judge_pace(const Backlog& backlog, Time time);
  void set_pace(bool is_coarse);
  void skip_to(std::int64_t sequence, const Broadcast& broadcast, Time time);
  void send_coarse(const Broadcast& broadcast, Time time);

  std::shared_ptr<Viewer> viewer_;
  Selection selection_;
  std::int64_t next_ = 0;  // the first batch that it has not had
  std::map<Topic, std::shared_ptr<const std::string>> notices_;

  bool is_coarse_ = false;
  Time next_round_;
  std::optional<Duration> last_lag_;
  int good_rounds_ = 0;
  int rounds_to_recover_ = 2;
};

}  // namespace warpglass::feed

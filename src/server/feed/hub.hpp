#pragma once

#include <list>

#include "model/translation.hpp"
#include "server/feed/follower.hpp"
#include "server/feed/history/history.hpp"
#include "server/feed/history/shelf.hpp"
#include "server/feed/task_queue.hpp"

namespace warpglass::feed {

struct HubOptions {
  Time origin;
  std::size_t history_bytes = 0;
  // For a server that stays on. A catalog only grows, so past this size all is forgotten and a new session starts.
  std::size_t most_catalog_bytes = SIZE_MAX;
};

// Takes the parcels of any number of recorders into one catalog, and sends their rows to the viewers and to the
// history, on a thread of its own. Any thread may call it.
class Hub final : public LiveOutlet {
 public:
  // The catalog is that of a file, or empty.
  Hub(const HubOptions& options, Catalog catalog);

  void deliver(Parcel parcel) override;
  bool is_watched() const override { return viewers_ > 0; }
  std::int64_t epoch() const override { return epoch_; }

  // `hello` is given the epoch, and makes the first message.
  void join(const std::shared_ptr<Viewer>& viewer, FunctionRef<std::string(std::int64_t)> hello);
  void leave(const Viewer& viewer);
  void subscribe(const Viewer& viewer, Selection selection, std::optional<std::int64_t> after);
  bool has_subscriber(Channel channel) const;
  void announce(Topic topic, std::string message);
  // Waits, until the deadline, for all that has been delivered and announced to leave.
  void flush(Time deadline);

  void close_all(std::string_view reason);

  // Of the live rows.
  SharedHistory history(const std::stop_token& stop = {});

 private:
  struct News {
    std::vector<Parcel> parcels;
    std::map<Topic, net::SocketMessage> notices;
    std::int64_t lost_rows = 0;
  };

  void run(const std::stop_token& stop);
  std::optional<Duration> step(News news);
  TimelineRows take_in(std::vector<Parcel>& parcels);
  bool is_catalog_full() const;
  void start_afresh();
  void wake();
  void shelve();

  HubOptions options_;
  std::atomic<std::size_t> viewers_ = 0;
  std::atomic<std::int64_t> epoch_ = 0;

  // All that a recorder touches.
  std::mutex inbox_mutex_;
  std::condition_variable_any wake_;
  News inbox_;
  std::size_t inbox_rows_ = 0;
  bool has_news_ = false;
  bool is_settled_ = true;

  mutable std::mutex mutex_;
  Catalog catalog_;
  std::shared_ptr<const Catalog> catalog_copy_;  // null when it is out of date
  std::size_t catalog_text_bytes_ = 0;
  std::map<std::int64_t, Translation> senders_;
  Broadcast broadcast_{catalog_, options_.origin};
  std::list<Follower> followers_;
  Time last_watched_ = Time::min();
  std::vector<SharedBatch> unshelved_;
  std::size_t unshelved_rows_ = 0;  // that no shelving has been asked for
  Time next_shelving_;

  // Taken before `mutex_`. Sealing a chunk takes too long for the thread that sends.
  std::mutex shelf_mutex_;
  Shelf shelf_{options_.history_bytes};
  std::int64_t shelf_epoch_ = 0;
  History shelved_;  // but for its chunks
  std::weak_ptr<const History> history_;

  TaskQueue shelver_{1};
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace warpglass::feed

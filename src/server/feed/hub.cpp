#include "server/feed/hub.hpp"

namespace warpglass::feed {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostInboxRows = 1 << 20;
// Each shelving may copy the catalog.
constexpr Duration kShelvingInterval = 10s;
constexpr std::size_t kRowsWorthShelving = 16384;
// Each batch is a system call for each viewer, so a crowd gets fewer: still over 120 a second.
constexpr std::size_t kCrowd = 32;
constexpr Duration kCrowdInterval = 7ms;
constexpr Duration kLongestPause = 10s;
// Links are unique within one sender's catalog.
constexpr int kLinkBits = 44;
constexpr std::int64_t kSendersApart = 1 << 18;

}  // namespace

Hub::Hub(const HubOptions& options, Catalog catalog) : options_(options), catalog_(std::move(catalog)) {
  const std::lock_guard lock{mutex_};
  // Viewers get these when they join.
  for_each_table(catalog_, [](const char*, auto& table) { table.take_changes(); });
}

void Hub::deliver(Parcel parcel) {
  const std::lock_guard lock{inbox_mutex_};
  if (inbox_rows_ > kMostInboxRows)
    inbox_.lost_rows += static_cast<std::int64_t>(std::exchange(parcel.rows, {}).size());
  inbox_rows_ += parcel.rows.size();
  inbox_.parcels.push_back(std::move(parcel));
  has_news_ = true;
  wake_.notify_all();
}

void Hub::wake() {
  const std::lock_guard lock{inbox_mutex_};
  has_news_ = true;
  wake_.notify_all();
}

void Hub::join(const std::shared_ptr<Viewer>& viewer, FunctionRef<std::string(std::int64_t)> hello) {
  const std::lock_guard lock{mutex_};
  viewer->send(hello(epoch_));
  viewer->send(whole_catalog_message(catalog_, options_.origin));
  followers_.emplace_back(viewer);
  viewers_ = followers_.size();
  wake();
}

void Hub::leave(const Viewer& viewer) {
  const std::lock_guard lock{mutex_};
  followers_.remove_if([&](const Follower& follower) { return &follower.viewer() == &viewer; });
  viewers_ = followers_.size();
  last_watched_ = now();
}

void Hub::subscribe(const Viewer& viewer, Selection selection, std::optional<std::int64_t> after) {
  const std::lock_guard lock{mutex_};
  const auto found = std::find_if(followers_.begin(), followers_.end(),
                                  [&](const Follower& follower) { return &follower.viewer() == &viewer; });
  if (found != followers_.end()) found->subscribe(std::move(selection), after, broadcast_.backlog);
  wake();
}

bool Hub::has_subscriber(Channel channel) const {
  const std::lock_guard lock{mutex_};
  return std::any_of(followers_.begin(), followers_.end(),
                     [&](const Follower& follower) { return follower.selection().has(channel); });
}

void Hub::announce(Topic topic, std::string message) {
  net::SocketMessage notice = net::text_message(std::move(message));
  const std::lock_guard lock{inbox_mutex_};
  inbox_.notices[topic] = std::move(notice);
  has_news_ = true;
  wake_.notify_all();
}

void Hub::flush(Time deadline) {
  const auto is_done = [&] {
    const std::scoped_lock lock{mutex_, inbox_mutex_};
    return !has_news_ && is_settled_ && std::all_of(followers_.begin(), followers_.end(), [](const Follower& follower) {
      return follower.viewer().socket().queued_bytes() == 0;
    });
  };
  while (!is_done() && now() < deadline) std::this_thread::sleep_for(kLiveInterval);
}

void Hub::close_all(std::string_view reason) {
  const std::lock_guard lock{mutex_};
  for (const Follower& follower : followers_) follower.viewer().socket().close(net::CloseCode::going_away, reason);
}

void Hub::run(const std::stop_token& stop) {
  for (Duration pause = kLongestPause; !stop.stop_requested();) {
    std::unique_lock lock{inbox_mutex_};
    wake_.wait_for(lock, stop, pause, [&] { return has_news_; });
    News news = std::exchange(inbox_, {});
    inbox_rows_ = 0;
    has_news_ = is_settled_ = false;
    lock.unlock();

    const Time start = now();
    std::optional<Duration> again;
    try {
      again = step(std::move(news));
    } catch (const std::exception&) {
      // Out of memory. The recording matters more than what is shown of it.
      const std::lock_guard all{mutex_};
      start_afresh();
    }
    lock.lock();
    is_settled_ = !again;
    lock.unlock();
    const Duration interval = viewers_ > kCrowd ? kCrowdInterval : kLiveInterval;
    std::this_thread::sleep_for(start + interval - now());
    pause = again ? *again - interval : kLongestPause;
  }
}

TimelineRows Hub::take_in(std::vector<Parcel>& parcels) {
  TimelineRows all;
  for (Parcel& parcel : parcels) {
    if (parcel.epoch != epoch_) continue;
    const std::int64_t link_base = (parcel.sender % kSendersApart) << kLinkBits;
    Translation& translation = senders_.try_emplace(parcel.sender, catalog_, Duration{}, link_base).first->second;
    const auto apply = [&]<class Id, class Row>(const ChangedRows<Id, Row>& changes) {
      for (const auto& [id, row] : changes) {
        if constexpr (std::is_same_v<Row, Name>) catalog_text_bytes_ += row.text.size();
        translation.copy_row(id, row);
        catalog_copy_.reset();
      }
    };
    std::apply([&](const auto&... tables) { (apply(tables), ...); }, parcel.changes);
    for_each_row_list(parcel.rows, [&]<class Row>(std::vector<Row>& rows) {
      for (Row& row : rows) translation.translate_row(row);
      std::vector<Row>& gathered = all.of<Row>();
      gathered.insert(gathered.end(), std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end()));
    });
    if (parcel.is_last) senders_.erase(parcel.sender);
  }
  return all;
}

bool Hub::is_catalog_full() const {
  constexpr std::size_t kBytesInRow = 128;
  std::size_t bytes = catalog_text_bytes_;
  for_each_table(catalog_, [&](const char*, const auto& table) { bytes += table.id_limit() * kBytesInRow; });
  return bytes > options_.most_catalog_bytes;
}

void Hub::start_afresh() {
  for (const Follower& follower : std::exchange(followers_, {}))
    follower.viewer().socket().close(net::CloseCode::going_away, "a new session starts");
  viewers_ = 0;
  ++epoch_;
  senders_.clear();
  unshelved_.clear();
  broadcast_.backlog.forget_before(Time::max());
  broadcast_.notices.erase(Topic::verdict);
  catalog_ = {};
  catalog_copy_.reset();
  catalog_text_bytes_ = 0;
}

std::optional<Duration> Hub::step(News news) {
  const std::lock_guard lock{mutex_};
  if (is_catalog_full()) start_afresh();
  const Time time = now();
  TimelineRows rows = take_in(news.parcels);
  if (news.lost_rows > 0) {
    catalog_.report({ProblemKind::dropped, news.lost_rows, "events came faster than they could be shown live"});
    catalog_copy_.reset();
  }
  if (auto changes = catalog_changes_message(catalog_, options_.origin)) {
    const net::SocketMessage message = net::text_message(std::move(*changes));
    for (const Follower& follower : followers_) follower.viewer().socket().send(message);
  }
  for (auto& [topic, notice] : news.notices) broadcast_.notices[topic] = std::move(notice);
  unshelved_rows_ += rows.size();
  if (rows.size() > 0) unshelved_.push_back(broadcast_.backlog.add(std::move(rows), time));

  std::optional<Duration> again;
  for (Follower& follower : followers_) {
    if (const auto pause = follower.send(broadcast_, time)) again = std::min(again.value_or(*pause), *pause);
  }
  const bool may_be_asked = !followers_.empty() || last_watched_ > time - Backlog::kKept;
  broadcast_.backlog.forget_before(may_be_asked ? time - Backlog::kKept : Time::max());
  if (!unshelved_.empty() && (time >= next_shelving_ || unshelved_rows_ >= kRowsWorthShelving)) {
    unshelved_rows_ = 0;
    next_shelving_ = time + kShelvingInterval;
    shelver_.post([this] {
      const std::lock_guard shelf_lock{shelf_mutex_};
      shelve();
    });
  }
  return again;
}

void Hub::shelve() {
  std::unique_lock lock{mutex_};
  const std::vector<SharedBatch> batches = std::exchange(unshelved_, {});
  if (!catalog_copy_) catalog_copy_ = std::make_shared<Catalog>(tables_of(catalog_));
  if (!batches.empty() || shelved_.catalog != catalog_copy_) history_.reset();
  shelved_.catalog = catalog_copy_;
  const std::int64_t epoch = epoch_;
  lock.unlock();

  if (std::exchange(shelf_epoch_, epoch) != epoch) shelf_ = Shelf{options_.history_bytes};
  for (const SharedBatch& batch : batches) {
    shelved_.sequence = batch->sequence;
    for_each_row_list(batch->rows, [&](const auto& rows) {
      for (const auto& row : rows) shelf_.add(row, *shelved_.catalog);
    });
  }
}

SharedHistory Hub::history(const std::stop_token& stop) {
  const std::lock_guard lock{shelf_mutex_};
  shelve();
  if (SharedHistory unchanged = history_.lock()) return unchanged;
  const auto history = std::make_shared<History>(
      History{shelved_.catalog, shelf_.chunks(), options_.origin, shelved_.sequence, shelf_.whole_from(), stop});
  history->sort_chunks();
  history_ = history;
  return history;
}

}  // namespace warpglass::feed

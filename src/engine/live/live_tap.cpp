#include "engine/live/live_tap.hpp"

#include <atomic>

#include "store/row_codec.hpp"

namespace warpglass {
namespace {

constexpr Duration kComparisonInterval = std::chrono::milliseconds{200};

template <class Row>
constexpr bool kIsInterned =
    std::is_same_v<Row, Name> || std::is_same_v<Row, LaunchShape> || std::is_same_v<Row, Stack>;

template <class Row>
bool are_alike(const Row& a, const Row& b) {
  bool alike = true;
  for_each_field<Row>([&](const char*, auto field_of) { alike = alike && field_of(a) == field_of(b); });
  return alike;
}

template <class Id, class Row>
void find_additions(const Table<Id, Row>& table, ChangedRows<Id, Row>& delivered, ChangedRows<Id, Row>& changes) {
  const std::size_t first = delivered.empty() ? 1 : index_of(delivered.back().first) + 1;
  for (std::size_t index = first; index < table.id_limit(); ++index) {
    changes.emplace_back(static_cast<Id>(index), table[static_cast<Id>(index)]);
    if (kIsInterned<Row>) delivered.clear();
    delivered.push_back(changes.back());
  }
}

template <class Id, class Row>
void find_edits(const Table<Id, Row>& table, ChangedRows<Id, Row>& delivered, ChangedRows<Id, Row>& changes) {
  for (auto& [id, known] : delivered) {
    if (are_alike(known, table[id])) continue;
    Row& changed = changes.emplace_back(id, table[id]).second;
    if constexpr (std::is_same_v<Row, Problem>) changed.count -= known.detail == changed.detail ? known.count : 0;
    known = table[id];
  }
}

std::int64_t new_sender() {
  static std::atomic<std::int64_t> count;
  return ++count;
}

}  // namespace

LiveTap::LiveTap(Sink& sink, LiveOutlet* outlet) : sink_(sink), outlet_(outlet), sender_(new_sender()) {}
LiveTap::~LiveTap() { deliver(true, true); }

void LiveTap::publish() { deliver(now() >= next_comparison_, false); }
void LiveTap::publish_all() { deliver(true, false); }

void LiveTap::deliver(bool with_edits, bool is_last) {
  if (!outlet_) return;
  if (const std::int64_t epoch = outlet_->epoch(); std::exchange(epoch_, epoch) != epoch) delivered_ = {};
  if (with_edits) next_comparison_ = now() + kComparisonInterval;
  Parcel parcel{.sender = sender_, .epoch = epoch_, .is_last = is_last, .rows = std::exchange(rows_, {})};
  bool has_news = is_last || parcel.rows.size() > 0;
  for_each_table(catalog(), [&]<class Id, class Row>(const char*, const Table<Id, Row>& table) {
    if constexpr (!std::is_same_v<Row, ClockSnapshot>) {
      auto& delivered = std::get<ChangedRows<Id, Row>>(delivered_);
      auto& changes = std::get<ChangedRows<Id, Row>>(parcel.changes);
      // A sink that forgets its past empties its table of problems.
      if (!delivered.empty() && !table.holds(delivered.back().first)) delivered.clear();
      if constexpr (!kIsInterned<Row>) {
        if (with_edits) find_edits(table, delivered, changes);
      }
      find_additions(table, delivered, changes);
      has_news = has_news || !changes.empty();
    }
  });
  if (has_news) outlet_->deliver(std::move(parcel));
}

}  // namespace warpglass

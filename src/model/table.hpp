#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/ids.hpp"

namespace warpglass {

// Rows named by consecutive ids from 1. The zero id gives a blank row, so "none" needs no special case to read.
template <class IdType, class RowType>
class Table {
 public:
  using Id = IdType;
  using Row = RowType;

  Id add(Row row) {
    rows_.push_back(std::move(row));
    return last_id();
  }
  Row& edit(Id id) {
    if (index_of(id) < saved_size_ && (edited_.empty() || edited_.back() != id)) edited_.push_back(id);
    return rows_[index_of(id)];
  }
  const Row& operator[](Id id) const { return rows_[index_of(id)]; }

  bool holds(Id id) const { return index_of(id) < rows_.size(); }
  bool empty() const { return rows_.size() == 1; }
  Id last_id() const { return static_cast<Id>(rows_.size() - 1); }
  // The size of a vector that every id indexes.
  std::size_t id_limit() const { return rows_.size(); }
  auto begin() const { return rows_.begin() + 1; }
  auto end() const { return rows_.end(); }
  // Of a row that iteration gave.
  Id id_of(const Row& row) const { return static_cast<Id>(&row - rows_.data()); }

  // The zero id when no row matches.
  template <class Matches>
  Id find(Matches matches) const {
    const auto found = std::find_if(begin(), end(), matches);
    return found == end() ? Id{} : id_of(*found);
  }

  // The rows added or edited since the last call, in order.
  std::vector<Id> take_changes() {
    std::vector<Id> changed = std::exchange(edited_, {});
    std::sort(changed.begin(), changed.end());
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    for (; saved_size_ < rows_.size(); ++saved_size_) changed.push_back(static_cast<Id>(saved_size_));
    return changed;
  }

 private:
  std::vector<Row> rows_ = std::vector<Row>(1);
  std::vector<Id> edited_;
  std::size_t saved_size_ = 1;
};

}  // namespace warpglass

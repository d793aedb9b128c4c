#include "analysis/totals/time_account.hpp"

namespace warpglass {
namespace {

// The first three are in the order of Work.
constexpr std::array kParts{&TimeAccount::compute, &TimeAccount::exposed_communication, &TimeAccount::exposed_copy,
                            &TimeAccount::idle, &TimeAccount::unknown};

}  // namespace

TimeAccount& TimeAccount::operator+=(const TimeAccount& other) {
  for (const auto part : kParts) this->*part += other.*part;
  return *this;
}

TimeAccount TimeAccount::operator-(const TimeAccount& other) const {
  TimeAccount difference = *this;
  for (const auto part : kParts) difference.*part -= other.*part;
  return difference;
}

void TimeSweep::add(Work work, TimeRange range) {
  if (!extent_) {
    extent_ = range;
    swept_ = range.start;
    covered_until_.fill(range.start);
  }
  advance_to(range.start);
  Time& until = covered_until_[static_cast<std::size_t>(work)];
  until = std::max(until, range.end);
  extent_->end = std::max(extent_->end, range.end);
}

const TimeAccount& TimeSweep::advance_to(Time time) {
  if (!extent_ || time <= swept_) return account_;
  for (std::size_t work = 0; work < covered_until_.size(); ++work) {
    const Time until = std::clamp(covered_until_[work], swept_, time);
    account_.*kParts[work] += until - swept_;
    swept_ = until;
  }
  const Duration unknown = blind_.within({swept_, time});
  account_.unknown += unknown;
  account_.idle += time - swept_ - unknown;
  swept_ = time;
  return account_;
}

}  // namespace warpglass

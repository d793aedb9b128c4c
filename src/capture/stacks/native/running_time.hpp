#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "base/time.hpp"

namespace warpglass::stacks {

// Waiting is sampled by the clock, and running by a timer that counts only time on a core, and perhaps only time in the
// program's own code. This keeps the timer's samples as many as the rounds that found the thread running, so that each
// sample stands for the same time whatever the thread was doing.
class RunningTime {
 public:
  void note_running(Time time) {
    if (rounds_.size() == kMostRounds) rounds_.pop_front();
    rounds_.push_back(time);
    ++owed_;
  }
  // The thread is waiting, or in Python.
  void note_elsewhere() { rounds_.clear(); }

  // When to show a stack that the timer took at this time: never if there have been too many, and else then. If there
  // have been too few, also at the rounds just before, through which the thread was ready to run and got little
  // further.
  std::vector<Time> times_for(Time taken) {
    std::vector<Time> times;
    if (owed_ > -kSlack) times.push_back(taken);
    owed_ -= std::ssize(times);
    for (; owed_ > kSlack && !rounds_.empty(); --owed_) {
      times.push_back(rounds_.front());
      rounds_.pop_front();
    }
    owed_ = std::min(owed_, kSlack);
    rounds_.clear();
    return times;
  }

 private:
  // The two drift apart by chance too.
  static constexpr std::int64_t kSlack = 3;
  static constexpr std::size_t kMostRounds = 100;

  std::deque<Time> rounds_;  // those since the last sample or wait
  std::int64_t owed_ = 0;
};

}  // namespace warpglass::stacks

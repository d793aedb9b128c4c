#include "sensors/mailbox.hpp"

#include <utility>

namespace warpglass {

void Mailbox::post(Message message) {
  const std::lock_guard lock{mutex_};
  if (messages_.size() < kCapacity || std::holds_alternative<Method>(message)) {
    messages_.push_back(std::move(message));
  } else {
    ++dropped_;
  }
}

std::vector<Message> Mailbox::take() {
  const std::lock_guard lock{mutex_};
  if (dropped_ > 0) {
    messages_.emplace_back(Problem{ProblemKind::dropped, std::exchange(dropped_, 0),
                                   "sensor readings came faster than they were recorded", "lower --counter-rate"});
  }
  return std::exchange(messages_, {});
}

}  // namespace warpglass

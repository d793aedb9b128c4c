#include "server/signal/work_queue.hpp"

#include <fmt/core.h>
#include <sys/eventfd.h>

#include "base/units.hpp"
#include "server/signal/limits.hpp"

namespace warpglass::service {

WorkQueue::WorkQueue(const Dispatcher& dispatcher, Counters& counters, std::size_t workers, std::size_t most_waiting)
    : dispatcher_(dispatcher),
      counters_(counters),
      most_waiting_(most_waiting),
      wakes_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  for (std::size_t count = 0; count < workers; ++count) workers_.emplace_back([this] { work(); });
}

void WorkQueue::add(Job job) {
  std::unique_lock lock{mutex_};
  const bool has_place = waiting_.size() + counters_.running < most_waiting_ + workers_.size();
  if (has_place && counters_.held_bytes + bytes_in(job.body) <= kMostHeldBytes) {
    hold(job.body);
    waiting_.push_back(std::move(job));
    counters_.waiting = waiting_.size();
    lock.unlock();
    return changed_.notify_one();
  }
  lock.unlock();
  job.body = dispatcher_.refuse(
      has_place ? fmt::format("open requests and unread replies fill the limit of {}; try again later",
                              format_bytes(kMostHeldBytes))
                : fmt::format("the queue is full, with {} running and {} waiting; try again later", workers_.size(),
                              most_waiting_));
  finish(std::move(job));
}

void WorkQueue::wake() { eventfd_write(wakes_.get(), 1); }

std::vector<Job> WorkQueue::take_finished() {
  eventfd_t ignored = 0;
  eventfd_read(wakes_.get(), &ignored);
  const std::lock_guard lock{mutex_};
  return std::exchange(finished_, {});
}

void WorkQueue::stop() {
  std::unique_lock lock{mutex_};
  is_stopping_ = true;
  std::deque<Job> unstarted = std::exchange(waiting_, {});
  lock.unlock();
  changed_.notify_all();
  for (Job& job : unstarted) finish({std::move(job.envelope), dispatcher_.refuse("the service is stopping")});
  for (std::thread& worker : std::exchange(workers_, {})) worker.join();
}

void WorkQueue::work() {
  while (true) {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return is_stopping_ || !waiting_.empty(); });
    if (is_stopping_) return;
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    counters_.waiting = waiting_.size();
    ++counters_.running;
    lock.unlock();

    job.body = answer(job);
    hold(job.body, job.connection);
    --counters_.running;
    finish(std::move(job));
  }
}

// A client that asks and never reads would otherwise fill the room that all share.
Message WorkQueue::answer(const Job& job) const {
  if (job.connection->unread_bytes < kMostUnreadBytes)
    return dispatcher_.answer(job.body, job.connection->is_cancelled);
  return dispatcher_.refuse(
      fmt::format("this connection has {} of replies unread; read them first", format_bytes(kMostUnreadBytes)));
}

void WorkQueue::finish(Job job) {
  std::unique_lock lock{mutex_};
  finished_.push_back(std::move(job));
  lock.unlock();
  wake();
}

void WorkQueue::hold(Message& message, const std::shared_ptr<Connection>& reader) {
  for (Frame& frame : message) {
    const std::size_t bytes = frame.bytes.size();
    counters_.held_bytes += bytes;
    if (reader) reader->unread_bytes += bytes;
    const auto release = [&counters = counters_, reader, bytes, owner = frame.owner](const void*) {
      counters.held_bytes -= bytes;
      if (reader) reader->unread_bytes -= bytes;
    };
    frame.owner = std::shared_ptr<const void>{frame.bytes.data(), release};
  }
}

}  // namespace warpglass::service

#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "base/files.hpp"
#include "server/signal/dispatcher.hpp"

namespace warpglass::service {

// What the jobs of one connection share.
struct Connection {
  std::atomic<bool> is_cancelled = false;
  std::atomic<std::size_t> unread_bytes = 0;
};

struct Job {
  Message envelope;  // the way back to the client
  Message body;      // the request, and then its reply
  std::shared_ptr<Connection> connection;
};

// Threads that answer requests in the order of their arrival, for the one thread that owns the socket.
class WorkQueue {
 public:
  WorkQueue(const Dispatcher& dispatcher, Counters& counters, std::size_t workers, std::size_t most_waiting);
  WorkQueue(const WorkQueue&) = delete;
  ~WorkQueue() { stop(); }

  // A job that does not fit is finished at once, with a refusal.
  void add(Job job);
  // Readable while there are finished jobs, and after `wake`.
  int descriptor() const { return wakes_.get(); }
  void wake();
  std::vector<Job> take_finished();
  // Refuses the jobs that wait, and waits for those that run.
  void stop();

 private:
  void work();
  Message answer(const Job& job) const;
  void finish(Job job);
  // Counts the bytes as held for as long as anything shares the frames, as libzmq does until a reply is sent or
  // dropped.
  void hold(Message& message, const std::shared_ptr<Connection>& reader = nullptr);

  const Dispatcher& dispatcher_;
  Counters& counters_;
  std::size_t most_waiting_;
  FileDescriptor wakes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> waiting_;
  std::vector<Job> finished_;
  bool is_stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace warpglass::service

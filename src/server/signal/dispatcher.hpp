#pragma once

#include <functional>

#include "server/signal/counters.hpp"
#include "server/signal/frame.hpp"
#include "signal/execution.hpp"

namespace warpglass::service {

// Turns a request's frames into its reply's, and knows nothing of sockets. Any number of threads may use it.
class Dispatcher {
 public:
  // Gets a line for each request that computes or fails.
  using Log = std::function<void(std::string_view)>;

  Dispatcher(Counters& counters, std::string root, dsp::Device device, Log log);

  // Whether `answer` takes only microseconds, as for ping.
  static bool is_instant(const Message& request);
  // Setting the flag ends the work early.
  Message answer(const Message& request, const std::atomic<bool>& is_cancelled = false) const noexcept;
  // The reply to a request that is not looked at.
  Message refuse(std::string_view reason) const;

 private:
  class Exchange;

  Counters& counters_;
  std::string root_;
  dsp::Device device_;
  Log log_;
};

}  // namespace warpglass::service

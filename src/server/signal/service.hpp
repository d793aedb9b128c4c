#pragma once

// `warpglass signal serve`. docs/signal-service.md has the protocol.

#include "server/signal/dispatcher.hpp"
#include "server/signal/endpoint.hpp"

namespace warpglass::service {

struct ServiceOptions {
  Endpoint endpoint{"tcp://127.0.0.1:5555", true};
  bool joins_broker = false;  // connects to the endpoint instead of listening on it

  std::string key_file;         // ours; turns CURVE on
  std::string client_keys;      // a file or a folder of those who may connect
  std::string broker_key_file;  // the public key of the broker that we join

  std::string root;
  dsp::Device device = dsp::Device::automatic;
  std::size_t workers = 4;
  std::size_t most_waiting = 64;
  Dispatcher::Log log;  // may be empty; must not block
};

// Fails for options that would open the service to another host without keys, or that make no sense together.
Status check_exposure(const ServiceOptions& options);

// Answers on threads of its own for as long as it lives.
class Service {
 public:
  static Result<std::unique_ptr<Service>> start(const ServiceOptions& options);
  // Cancels the requests that are open, and tells their clients.
  virtual ~Service() = default;

  virtual const std::string& address() const = 0;
  virtual const Counters& counters() const = 0;
};

}  // namespace warpglass::service

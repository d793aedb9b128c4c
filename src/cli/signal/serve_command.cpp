#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "capture/signal_inbox.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/terminal.hpp"
#include "net/access.hpp"
#include "net/http_server.hpp"
#include "net/url.hpp"
#include "server/serve.hpp"
#include "server/signal/gpu_memory.hpp"
#include "server/signal/key_files.hpp"
#include "server/signal/limits.hpp"
#include "server/signal/service.hpp"

namespace warpglass::cli {
namespace {

// A supervisor that never reads our log must not stop the service, so a line that finds no room is dropped.
void log_request(std::string_view line) {
  pollfd log{STDERR_FILENO, POLLOUT, 0};
  if (poll(&log, 1, 0) == 1) std::ignore = write_all(STDERR_FILENO, shortened(line, 500) + "\n");
}

// Otherwise each large request is mapped anew, and its page faults take as long as parsing it. One heap for all threads
// keeps what is held back to one request's worth.
void reuse_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

// Not by way of /dev/stdin, which cannot be opened when it is a socket, as Node makes it.
Result<std::string> read_request() {
  std::string request;
  std::array<char, 65536> block;
  while (request.size() <= service::kMostRequestBytes) {
    const auto count = read_some(STDIN_FILENO, block.data(), block.size());
    if (!count) return count.error().while_doing("reading the request");
    if (*count == 0) break;
    request.append(block.data(), *count);
  }
  return request;
}

class SignalServeCommand final : public Command {
 public:
  SignalServeCommand() { options_.workers = std::clamp<std::size_t>(worker_count(SIZE_MAX), 4, 16); }

  Usage usage() const override {
    return {
        .name = "signal serve",
        .summary = "Answer ZeroMQ requests for transforms, scans and estimators",
        .examples =
            "The first line of output is the address. Any address but loopback or ipc:// needs --key and --clients.\n\n"
            "  warpglass signal serve --root /data/captures --metrics-port 9401\n"
            "  warpglass signal serve --new-key server\n"
            "  warpglass signal serve --address tcp://0.0.0.0:5555 --key server.key_secret --clients clients/\n"
            "  warpglass signal serve --connect tcp://127.0.0.1:5560",
        .most_operands = 0};
  }

  std::vector<Option> options() override {
    return {
        option("--address", "ADDRESS", "Where to listen; port 0 takes a free one (tcp://127.0.0.1:5555)", address_,
               service::parse_endpoint),
        option("--connect", "ADDRESS", "Take requests from a broker's DEALER socket instead", broker_,
               service::parse_endpoint),
        flag("--once", "Answer the one request on standard input instead, and end", is_once_),
        option("--root", "FOLDER", "Requests may name captures under it, and nowhere else", options_.root, some_text),
        option("--device", "DEVICE", "auto, cpu or cuda (auto)", options_.device, gpu::parse_choice),
        option("--workers", "N", "Requests that run at once (one for each core, from 4 to 16)", options_.workers,
               integer_between(1, 256)),
        option("--queue", "N", "Requests that may wait; one more is refused (64)", options_.most_waiting,
               integer_between(0, 100'000)),
        option("--key", "FILE", "Our NAME.key_secret; turns CURVE on", options_.key_file, some_text),
        option("--clients", "PATH", "A NAME.key of the client who may connect, or a folder of them",
               options_.client_keys, some_text),
        option("--broker-key", "FILE", "The NAME.key of the broker of --connect", options_.broker_key_file, some_text),
        option("--new-key", "NAME", "Write NAME.key and NAME.key_secret, print the public key and end", new_key_,
               some_text),
        option("--metrics-port", "N", "Serve /metrics for Prometheus; 0 takes a free port", metrics_port_,
               integer_between(0, UINT16_MAX)),
        option("--metrics-listen", "ADDRESS", "0.0.0.0 or :: opens /metrics to the network (127.0.0.1)",
               metrics_address_, some_text),
        flag("--no-log", "Write no line for each request", no_log_)};
  }

  Result<int> run(const std::vector<std::string>&) override {
    const Status done = new_key_ ? write_keys() : is_once_ ? answer_once() : serve_requests();
    return done_unless_failed(done);
  }

 private:
  Status write_keys() const {
    const auto public_key = service::create_key_files(*new_key_);
    if (!public_key) return public_key.error();
    remark(fmt::format("Wrote {0}.key, to hand out, and {0}.key_secret, to keep.\n", printable(*new_key_)));
    return print(*public_key + "\n");
  }

  Status answer_once() {
    if (address_ || broker_) return Error{"--once opens no socket, so it takes no --address or --connect"};
    if (!options_.root.empty() && !is_directory(options_.root))
      return Error{"the root " + options_.root + " is not a folder"};
    auto request = read_request();
    if (!request) return request.error();
    service::Counters counters;
    const service::Dispatcher dispatcher{counters, options_.root, options_.device, {}};
    const service::Message reply = dispatcher.answer({service::Frame::of(std::move(*request))});
    if (reply.size() > 1) return Error{"--once prints no binary frames", "leave `binary` out of the request"};
    return print(fmt::format("{}\n", reply.front().bytes));
  }

  Status serve_requests() {
    if (address_ && broker_) return Error{"give --address or --connect, not both"};
    options_.joins_broker = broker_.has_value();
    options_.endpoint = broker_.value_or(address_.value_or(options_.endpoint));
    if (!no_log_) options_.log = log_request;
    if (Status safe = service::check_exposure(options_); !safe) return safe;

    reuse_freed_memory();
    std::signal(SIGPIPE, SIG_IGN);
    const SignalInbox signals;
    const auto devices = choose_devices();
    if (!devices) return devices.error();
    const auto running = service::Service::start(options_);
    if (!running) return running.error();
    std::string addresses = (*running)->address() + "\n";
    std::optional<net::HttpServer> metrics;
    if (metrics_port_) {
      auto listening = net::HttpServer::listen(metrics_address_, static_cast<std::uint16_t>(*metrics_port_));
      if (!listening) return listening.error();
      metrics.emplace(std::move(*listening)).serve([&counters = (*running)->counters()](const net::Request& request) {
        if (request.path() != "/metrics") return net::reply(404, "there is only /metrics\n");
        return net::Response{200, {{"content-type", "text/plain; version=0.0.4"}}, counters.prometheus_text()};
      });
      const net::Url url{.host = metrics_address_, .port = metrics->port()};
      addresses += url.origin() + "/metrics\n";
    }
    if (Status told = print(addresses); !told) return told;
    remark(*devices);
    while (!is_ended_within(signals, std::chrono::hours{1})) continue;
    return {};
  }

  // Gives a line for the user.
  Result<std::string> choose_devices() {
    if (options_.device == dsp::Device::cpu) return std::string{"Computing on the CPU.\n"};
    const Status started = service::start_gpus();
    if (started && options_.device == dsp::Device::cuda) return std::string{"Computing on CUDA.\n"};
    if (started) return std::string{"Computing on CUDA, or on the CPU where that is faster.\n"};
    if (options_.device == dsp::Device::cuda)
      return Error{"cannot use CUDA: " + started.error().message, "choose auto or cpu"};
    options_.device = dsp::Device::cpu;
    return fmt::format("Computing on the CPU: {}\n", printable(started.error().message));
  }

  service::ServiceOptions options_;
  std::optional<service::Endpoint> address_;
  std::optional<service::Endpoint> broker_;
  std::optional<std::string> new_key_;
  std::optional<int> metrics_port_;
  std::string metrics_address_ = "127.0.0.1";
  bool no_log_ = false;
  bool is_once_ = false;
};

}  // namespace

std::unique_ptr<Command> signal_serve_command() { return std::make_unique<SignalServeCommand>(); }

}  // namespace warpglass::cli

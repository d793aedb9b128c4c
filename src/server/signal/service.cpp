#include "server/signal/service.hpp"

#include <unistd.h>

#include <algorithm>

#include "server/signal/key_files.hpp"
#include "server/signal/limits.hpp"
#include "server/signal/work_queue.hpp"

namespace warpglass::service {
namespace {

// So many requests are taken between two looks at the replies, so that a flood cannot hold those up.
constexpr int kRequestsInTurn = 16;

// The envelope runs through the first empty frame, behind one address for each broker on the way. A DEALER client may
// leave that frame out.
Job job_of(Message message) {
  const auto delimiter =
      std::find_if(message.begin(), message.end(), [](const Frame& frame) { return frame.bytes.empty(); });
  const auto body = (delimiter == message.end() ? message.begin() : delimiter) + 1;
  return {{message.begin(), body}, {body, message.end()}};
}

class RunningService final : public Service {
 public:
  RunningService(const ServiceOptions& options, MessagingContext context)
      : context_(std::move(context)),
        dispatcher_(counters_, options.root, options.device, options.log),
        queue_(dispatcher_, counters_, options.workers, options.most_waiting) {}

  ~RunningService() override {
    is_stopping_ = true;
    queue_.wake();
    if (thread_.joinable()) thread_.join();
    if (!socket_file_.empty()) ::unlink(socket_file_.c_str());
  }

  Status start(const ServiceOptions& options) {
    auto socket = Socket::create(context_, Socket::Kind::router);
    if (!socket) return socket.error();
    socket_ = std::move(*socket);
    auto endings = socket_->watch_endings(context_);
    if (!endings) return endings.error();
    endings_ = std::move(*endings);
    if (Status limited = socket_->limit_frames(kMostFrameBytes); !limited) return limited;
    if (Status secured = options.key_file.empty() ? Status{} : secure(options); !secured) return secured;
    if (Status opened = open(options); !opened) return opened;
    thread_ = std::thread{[this] { run(); }};
    return {};
  }

  const std::string& address() const override { return address_; }
  const Counters& counters() const override { return counters_; }

 private:
  Status secure(const ServiceOptions& options) {
    const auto keys = read_key_pair(options.key_file);
    if (!keys) return keys.error();
    auto peers = read_public_keys(options.joins_broker ? options.broker_key_file : options.client_keys);
    if (!peers) return peers.error();
    if (options.joins_broker) return socket_->connect_with_curve(*keys, peers->front());

    client_keys_ = std::move(*peers);
    auto authenticator = Socket::create(context_, Socket::Kind::reply);
    if (!authenticator) return authenticator.error();
    if (const auto bound = authenticator->bind(Socket::kAuthenticatorAddress); !bound) return bound.error();
    authenticator_ = std::move(*authenticator);
    return socket_->serve_with_curve(*keys);
  }

  Status open(const ServiceOptions& options) {
    address_ = options.endpoint.address;
    if (options.joins_broker) return socket_->connect(address_);
    if (Status free = check_bindable(options.endpoint); !free) return free;
    const auto bound = socket_->bind(address_);
    if (!bound) return bound.error();
    address_ = *bound;
    socket_file_ = Endpoint{address_}.socket_file();
    return {};
  }

  void run() {
    std::vector<Socket*> sockets{&*socket_, &*endings_};
    if (authenticator_) sockets.push_back(&*authenticator_);
    while (!is_stopping_) {
      const std::vector<bool> ready = Socket::wait(sockets, queue_.descriptor());
      if (ready[0]) take_requests();
      if (ready[1]) cancel_abandoned_work();
      if (authenticator_ && ready[2]) authenticate();
      for (const Job& job : queue_.take_finished()) send(job);
    }
    for (const auto& [number, connection] : connections_) connection->is_cancelled = true;
    queue_.stop();
    for (const Job& job : queue_.take_finished()) send(job);
  }

  void take_requests() {
    for (int count = 0; count < kRequestsInTurn; ++count) {
      Received received = socket_->receive();
      if (received.message.empty()) return;
      Job job = job_of(std::move(received.message));
      counters_.received_bytes += bytes_in(job.body);
      if (Dispatcher::is_instant(job.body)) {
        send({job.envelope, dispatcher_.answer(job.body)});
        continue;
      }
      // An earlier connection of the same number must be struck off first.
      cancel_abandoned_work();
      auto& connection = connections_[received.connection];
      if (!connection) connection = std::make_shared<Connection>();
      job.connection = connection;
      queue_.add(std::move(job));
    }
  }

  void cancel_abandoned_work() {
    for (const int connection : endings_->take_ended_connections()) {
      if (const auto ended = connections_.extract(connection)) ended.mapped()->is_cancelled = true;
    }
  }

  void send(const Job& job) {
    counters_.sent_bytes += bytes_in(job.body);
    Message message = job.envelope;
    message.insert(message.end(), job.body.begin(), job.body.end());
    socket_->send(message);
  }

  // ZeroMQ's RFC 27: version, request, domain, address, identity, mechanism and the client's key.
  void authenticate() {
    const Message request = authenticator_->receive().message;
    if (request.size() < 2) return;
    const auto is_offered = [&](const CurveKey& key) {
      return request[6].bytes == std::string_view{reinterpret_cast<const char*>(key.data()), key.size()};
    };
    const bool is_known = request.size() == 7 && request[5].bytes == "CURVE" &&
                          std::any_of(client_keys_.begin(), client_keys_.end(), is_offered);
    counters_.denied_clients += is_known ? 0 : 1;
    authenticator_->send(
        {request[0], request[1], {is_known ? "200" : "400"}, {is_known ? "OK" : "unknown key"}, {}, {}});
  }

  // Frames count themselves out when libzmq drops them, so the counters outlive the context.
  Counters counters_;
  std::atomic<bool> is_stopping_ = false;
  MessagingContext context_;
  std::optional<Socket> authenticator_;
  std::optional<Socket> endings_;
  std::optional<Socket> socket_;
  std::map<int, std::shared_ptr<Connection>> connections_;  // those that have asked for work
  std::vector<CurveKey> client_keys_;
  std::string address_;
  std::string socket_file_;
  Dispatcher dispatcher_;
  WorkQueue queue_;
  std::thread thread_;
};

}  // namespace

Status check_exposure(const ServiceOptions& options) {
  const std::string peer_flag = options.joins_broker ? "--broker-key" : "--clients";
  const bool has_key = !options.key_file.empty();
  const bool knows_peers = !(options.joins_broker ? options.broker_key_file : options.client_keys).empty();
  if (!(options.joins_broker ? options.client_keys : options.broker_key_file).empty())
    return Error{"--clients goes with --address, and --broker-key with --connect"};
  if (has_key && knows_peers) return {};
  const std::string fix = "give --key and " + peer_flag + "; `warpglass signal serve --new-key NAME` makes keys";
  if (!options.endpoint.is_local)
    return Error{options.endpoint.address + " is not on loopback, so it needs CURVE keys", fix};
  return has_key || knows_peers ? Status{Error{"CURVE needs the keys of both ends", fix}} : Status{};
}

Result<std::unique_ptr<Service>> Service::start(const ServiceOptions& options) {
  if (const Status safe = check_exposure(options); !safe) return safe.error();
  if (!options.root.empty() && !is_directory(options.root))
    return Error{"the root " + options.root + " is not a folder"};
  auto context = MessagingContext::create();
  if (!context) return context.error();
  auto service = std::make_unique<RunningService>(options, std::move(*context));
  if (const Status started = service->start(options); !started) return started.error();
  return std::unique_ptr<Service>{std::move(service)};
}

}  // namespace warpglass::service

#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/json_writer.hpp"

namespace warpglass::service {

enum class Outcome : std::uint8_t { success, failed, refused };
constexpr auto enum_names(Outcome) { return std::array{"success", "failed", "refused"}; }

// What the service has done and holds. Any thread may use it.
class Counters {
 public:
  // `command` is a literal, so that clients cannot make up series.
  void count_request(std::string_view command, Outcome outcome, Duration took, std::uint64_t samples);

  // The members of the protocol's `stats`.
  void write_stats(JsonWriter& json) const;
  std::string prometheus_text() const;

  std::atomic<std::size_t> waiting = 0;
  std::atomic<std::size_t> running = 0;
  std::atomic<std::size_t> held_bytes = 0;
  std::atomic<std::uint64_t> received_bytes = 0;
  std::atomic<std::uint64_t> sent_bytes = 0;
  std::atomic<std::uint64_t> denied_clients = 0;

 private:
  static constexpr std::array kBucketSeconds{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 60.0};

  struct OfCommand {
    std::array<std::uint64_t, 3> outcomes{};
    std::array<std::uint64_t, kBucketSeconds.size()> at_most{};
    Duration took{};
  };

  const Time started_ = now();
  mutable std::mutex mutex_;
  std::map<std::string_view, OfCommand> commands_;
  std::uint64_t samples_ = 0;
  std::optional<Time> last_request_;
};

}  // namespace warpglass::service

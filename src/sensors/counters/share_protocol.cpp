#include "sensors/counters/share_protocol.hpp"

#include <grp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/decimal.hpp"
#include "base/local_socket.hpp"
#include "base/text.hpp"
#include "sensors/counters/metric_table.hpp"

namespace warpglass {

Result<gid_t> group_named(std::string_view name) {
  if (const auto number = parse_integer(name); number && *number >= 0 && *number < UINT32_MAX)
    return static_cast<gid_t>(*number);
  std::vector<char> members(1 << 20);
  group entry{};
  group* found = nullptr;
  getgrnam_r(std::string(name).c_str(), &entry, members.data(), members.size(), &found);
  if (!found) return Error{"there is no group '" + std::string(name) + "'", "see getent group"};
  return entry.gr_gid;
}

std::optional<gid_t> group_from_environment() {
  const auto name = environment_variable(kCounterGroupVariable);
  if (!name) return std::nullopt;
  const auto group = group_named(*name);
  return group ? std::optional{*group} : std::nullopt;
}

Status check_group_in_environment() {
  const auto name = environment_variable(kCounterGroupVariable);
  if (!name) return {};
  const auto group = group_named(*name);
  return group ? Status{} : group.error().while_doing(std::string{kCounterGroupVariable} + " is ignored");
}

namespace share {
namespace {

// Metrics travel by their place in the table, so a change to it is a new version.
constexpr std::uint32_t kVersion = 1;
static_assert(kMetricCandidates.size() == 22);

struct Header {
  std::uint32_t version = kVersion;
  Kind kind{};
  std::int64_t number = 0;
};

struct PackedReading {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::array<double, kMetricCandidates.size()> values{};  // NaN when absent
};

constexpr std::size_t kMostTextBytes = 64 * sizeof(PackedReading);

void append(std::vector<Packet>& packets, const Reading& reading) {
  if (packets.empty() || packets.back().kind != Kind::readings || packets.back().text.size() == kMostTextBytes)
    packets.push_back({Kind::readings});
  PackedReading packed{nanoseconds(reading.range.start), nanoseconds(reading.range.end)};
  for (std::size_t at = 0; at < packed.values.size(); ++at)
    packed.values[at] = reading.values[kMetricCandidates[at].sensor].value_or(NAN);
  packets.back().text.append(reinterpret_cast<const char*>(&packed), sizeof packed);
}

void append(std::vector<Packet>& packets, const Method& method) {
  packets.push_back({Kind::method, method.longest_pause.count(), method.name + '\0' + method.why});
}

void append(std::vector<Packet>& packets, const Absence& absence) {
  const auto found = std::find_if(kMetricCandidates.begin(), kMetricCandidates.end(),
                                  [&](const MetricCandidates& metric) { return metric.sensor == absence.sensor; });
  packets.push_back({Kind::absence, found - kMetricCandidates.begin(), absence.reason});
}

std::vector<Message> unpack_readings(std::string_view bytes) {
  std::vector<Message> messages;
  for (PackedReading packed; bytes.size() >= sizeof packed; bytes.remove_prefix(sizeof packed)) {
    std::memcpy(&packed, bytes.data(), sizeof packed);
    if (packed.start_ns < 0 || packed.end_ns <= packed.start_ns || packed.end_ns > kMaxNanoseconds) continue;
    Reading reading{{time_at(packed.start_ns), time_at(packed.end_ns)}};
    for (std::size_t at = 0; at < packed.values.size(); ++at) {
      if (std::isfinite(packed.values[at])) reading.values[kMetricCandidates[at].sensor] = packed.values[at];
    }
    if (is_possible(reading.values)) messages.emplace_back(reading);
  }
  return messages;
}

}  // namespace

std::string socket_name(std::string_view gpu_uuid) {
  return well_known_socket_name("counters-" + std::string(gpu_uuid));
}

bool is_trusted(int socket, std::optional<gid_t> group) {
  const uid_t user = peer_of(socket).user;
  return user == geteuid() || user == 0 || (group && is_peer_in_group(socket, *group));
}

void send(int socket, const Packet& packet) {
  const Header header{.kind = packet.kind, .number = packet.number};
  std::string bytes{reinterpret_cast<const char*>(&header), sizeof header};
  bytes.append(packet.text, 0, kMostTextBytes);
  ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

Result<std::optional<Packet>> receive(int socket) {
  std::array<char, sizeof(Header) + kMostTextBytes> bytes;
  ssize_t size = recv(socket, bytes.data(), bytes.size(), 0);
  // An end that closes without reading its mail resets ours, once, ahead of what it had sent.
  if (size < 0 && errno == ECONNRESET) size = recv(socket, bytes.data(), bytes.size(), 0);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::optional<Packet>{};
  if (size < static_cast<ssize_t>(sizeof(Header))) return Error{"the other process has gone"};
  Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version != kVersion) return std::optional{Packet{Kind::foreign}};
  return std::optional{Packet{header.kind, header.number, {bytes.data() + sizeof header, bytes.data() + size}}};
}

std::vector<Packet> encode(std::span<const Message> messages) {
  std::vector<Packet> packets;
  std::vector<Packet> discards;
  for (const Message& message : messages) {
    if (const auto* reading = std::get_if<Reading>(&message)) append(packets, *reading);
    if (const auto* method = std::get_if<Method>(&message)) append(packets, *method);
    if (const auto* absence = std::get_if<Absence>(&message)) append(packets, *absence);
    if (const auto* problem = std::get_if<Problem>(&message);
        problem && problem->kind == ProblemKind::discarded_samples)
      discards.push_back({Kind::discards, problem->count, problem->detail});
  }
  packets.insert(packets.end(), discards.begin(), discards.end());
  return packets;
}

std::vector<Message> decode(const Packet& packet) {
  if (packet.number < 0 || packet.number > kMaxNanoseconds) return {};
  if (packet.kind == Kind::readings) return unpack_readings(packet.text);
  if (packet.kind == Kind::discards) return {Problem{ProblemKind::discarded_samples, packet.number, packet.text}};
  if (packet.kind == Kind::absence && index_of(packet.number) < kMetricCandidates.size())
    return {Absence{kMetricCandidates[packet.number].sensor, packet.text}};
  const auto parts = split(packet.text, '\0');
  if (packet.kind != Kind::method || parts.size() != 2) return {};
  return {Method{repaired_utf8(parts[0]), repaired_utf8(parts[1]), Duration{packet.number}}};
}

}  // namespace share
}  // namespace warpglass

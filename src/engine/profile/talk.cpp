#include "engine/profile/talk.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/text.hpp"

namespace warpglass::profile {
namespace {

constexpr std::size_t kLongestMessage = 64 << 10;
constexpr std::string_view kSuccessWord = "ok";

bool has_something_by(int socket, Time deadline) {
  for (pollfd entry{.fd = socket, .events = POLLIN};;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline - now(), Duration{}));
    const int ready = poll(&entry, 1, static_cast<int>(left.count()));
    if (ready >= 0 || errno != EINTR) return ready != 0;
  }
}

}  // namespace

void say(int socket, const Result<Texts>& message) {
  Texts texts = message ? *message : Texts{message.error().message, message.error().fix};
  texts.emplace(texts.begin(), message ? kSuccessWord : "error");
  const std::string bytes = joined(texts, {"\0", 1});
  send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::optional<Result<Texts>> hear(int socket, Duration patience) {
  if (!has_something_by(socket, now() + patience)) return std::nullopt;
  std::string bytes(kLongestMessage, '\0');
  ssize_t size = recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  // This comes once, before the last words of one who left a message unread.
  if (size < 0 && errno == ECONNRESET) size = recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size <= 0) return Error{"the profile's recorder has ended without a word", "see whether `warpglass doctor` runs"};
  bytes.resize(size);
  const auto parts = split(bytes, '\0');
  Texts texts{parts.begin() + 1, parts.end()};
  if (parts.front() == kSuccessWord) return texts;
  texts.resize(2);
  return Error{texts[0], texts[1]};
}

}  // namespace warpglass::profile

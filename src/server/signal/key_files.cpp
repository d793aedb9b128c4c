#include "server/signal/key_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kMostKeyFileBytes = 1 << 20;

// The values of all lines such as: public-key = "..."
Result<std::vector<CurveKey>> keys_named(const std::string& path, std::string_view name) {
  const auto text = read_file(path, kMostKeyFileBytes);
  if (!text) return text.error();
  std::vector<CurveKey> keys;
  for (const std::string_view line : split(*text, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || trimmed(line.substr(0, equals)) != name) continue;
    std::string_view value = trimmed(line.substr(equals + 1));
    if (value.size() > 2 && contains("\"'", value.substr(0, 1))) value = value.substr(1, value.size() - 2);
    const auto key = key_from_text(value);
    if (!key) return key.error().while_doing("reading " + path);
    keys.push_back(*key);
  }
  if (!keys.empty()) return keys;
  return Error{fmt::format("{} holds no {}", path, name),
               "`warpglass signal serve --new-key NAME` writes NAME.key_secret for --key, and NAME.key to hand out"};
}

Status write_new_file(const std::string& path, std::string_view text, mode_t mode) {
  const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  return file ? write_all(file.get(), text) : os_error("cannot create " + path);
}

}  // namespace

Result<std::string> create_key_files(const std::string& name) {
  const std::string public_path = name + ".key";
  const std::string secret_path = name + ".key_secret";
  for (const std::string& path : {public_path, secret_path}) {
    if (path_exists(path)) return Error{path + " exists", "keys are never replaced; give another name"};
  }
  const auto keys = new_key_pair();
  if (!keys) return keys.error();
  const std::string public_key = *text_of_key(keys->public_key);
  const std::string shared = fmt::format("metadata\ncurve\n    public-key = \"{}\"\n", public_key);
  const std::string secret = fmt::format("{}    secret-key = \"{}\"\n", shared, *text_of_key(keys->secret_key));
  if (const Status written = write_new_file(secret_path, secret, 0600); !written) return written.error();
  if (const Status written = write_new_file(public_path, shared, 0644); !written) return written.error();
  return public_key;
}

Result<KeyPair> read_key_pair(const std::string& path) {
  const auto secret_keys = keys_named(path, "secret-key");
  if (!secret_keys) return secret_keys.error();
  const auto public_keys = keys_named(path, "public-key");
  if (!public_keys) return public_keys.error();
  return KeyPair{public_keys->front(), secret_keys->front()};
}

Result<std::vector<CurveKey>> read_public_keys(const std::string& path) {
  if (!is_directory(path)) return keys_named(path, "public-key");
  std::vector<CurveKey> all;
  for (const std::string& name : list_directory(path)) {
    if (!name.ends_with(".key")) continue;
    const auto keys = keys_named(fmt::format("{}/{}", path, name), "public-key");
    if (!keys) return keys.error();
    all.insert(all.end(), keys->begin(), keys->end());
  }
  if (all.empty()) return Error{path + " holds no *.key file", "copy each client's public key file into it"};
  return all;
}

}  // namespace warpglass::service

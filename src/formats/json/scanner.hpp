#pragma once

#include "base/function_ref.hpp"
#include "formats/io/input.hpp"
#include "formats/json/parser.hpp"

namespace warpglass::formats {

inline constexpr std::size_t kMostEventBytes = 16 << 20;

// Walks a document of any size. The caller steps through the outer containers and has their items parsed one by one.
// Whatever returns false or null has met damage or the end, or has passed a limit, which `status` then names.
class JsonScanner {
 public:
  static constexpr int kEnd = -1;

  explicit JsonScanner(Input& input) : input_(input) {}

  // The next byte that is not a space.
  int peek();
  bool take(char byte);
  // The value lives until the next call. On failure the position stays at its start.
  const JsonValue* parse();
  bool skip();
  // The visitor must parse, skip or walk each value, and say whether it could.
  bool for_each_member(FunctionRef<bool(std::string_view key)> visit);
  bool for_each_element(FunctionRef<bool()> visit);
  // Reads a member's key and its colon.
  std::optional<std::string> take_key();

  // Moves on to where `resumes_after` says, given the bytes at each position, that reading can go on.
  bool seek(FunctionRef<std::optional<std::size_t>(std::string_view ahead)> resumes_after);
  // For a caller that steps through a container by itself.
  void set_depth(int depth) { depth_ = depth; }

  Status status() const { return limit_ ? input_.status() : limit_; }

 private:
  bool walk(char opener, char closer, FunctionRef<bool()> visit);
  void refuse(JsonParser::Outcome outcome);

  Input& input_;
  JsonParser parser_;
  int depth_ = 0;
  Status limit_;
};

// What follows the spaces at the start of a text.
std::string_view after_spaces(std::string_view text);

}  // namespace warpglass::formats

#include "analysis/kernels/kernel_search.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kLongestPattern = 1000;
constexpr double kMostExpansion = 4096;
constexpr std::size_t kLongestSearchedName = 1 << 13;
constexpr std::size_t kMostTriedWords = 64;
constexpr std::size_t kMostRivals = 256;

// POSIX's matcher, since std::regex recurses for each character and overflows the stack on a template's long name.
struct FreeExpression {
  void operator()(regex_t* expression) const noexcept {
    regfree(expression);
    delete expression;
  }
};
using Expression = std::unique_ptr<regex_t, FreeExpression>;

// Accepts the commonest of Perl's forms too, and refuses what would take the matcher exponential time or memory.
Result<std::string> as_posix(const std::string& pattern) {
  std::string posix;
  double expansion = 1;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) {
      const char escaped = pattern[++at];
      if (escaped >= '1' && escaped <= '9') return Error{"back-references are not supported"};
      posix += escaped == 'd' ? "[0-9]" : escaped == '<' ? "<" : escaped == '>' ? ">" : pattern.substr(at - 1, 2);
      continue;
    }
    posix += pattern[at];
    if (pattern.compare(at, 3, "(?:") == 0) at += 2;
    if (pattern[at] == '+') expansion *= 2;
    if (pattern[at] == '{' || pattern[at] == ',') expansion *= std::max(1.0, std::strtod(&pattern[at + 1], nullptr));
  }
  if (expansion > kMostExpansion) return Error{"it repeats too much"};
  return posix;
}

Result<Expression> compile(std::string_view pattern) {
  if (pattern.size() > kLongestPattern) return Error{fmt::format("it is over {} characters long", kLongestPattern)};
  const Result<std::string> posix = as_posix(std::string{pattern});
  if (!posix) return posix.error();
  auto expression = std::make_unique<regex_t>();
  if (const int code = regcomp(expression.get(), posix->c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
    std::array<char, 128> message{};
    regerror(code, expression.get(), message.data(), message.size());
    return Error{lowercased(message.data())};
  }
  return Expression{expression.release()};
}

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) || character == '_';
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_word_character)) != text.end();) {
    const auto* const end = std::find_if_not(at, text.end(), is_word_character);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

// Of the template arguments, the word that the fewest other instances have.
std::string_view telling_word(const KernelFacts& facts, std::string_view function, std::string_view arguments) {
  std::vector<std::string_view> rivals;
  for (const Kernel& other : facts.table) {
    if (rivals.size() < kMostRivals && contains(other.name, function)) rivals.emplace_back(other.name);
  }
  std::vector<std::string_view> words = words_of(arguments);
  words.resize(std::min(words.size(), kMostTriedWords));
  std::string_view best;
  std::ptrdiff_t fewest = std::ssize(rivals);
  for (const std::string_view word : words) {
    // Demanglers spell numbers differently.
    if (std::isdigit(static_cast<unsigned char>(word.front()))) continue;
    const auto count = std::count_if(rivals.begin(), rivals.end(), [&](auto name) { return contains(name, word); });
    if (count < fewest) best = word;
    fewest = std::min(fewest, count);
  }
  return best;
}

}  // namespace

Result<std::vector<const Kernel*>> kernels_matching(const KernelFacts& facts, std::string_view pattern) {
  if (facts.table.empty()) return Error{"no kernel was recorded"};
  const Result<Expression> expression = compile(pattern);
  std::vector<const Kernel*> found;
  for (const Kernel& kernel : facts.table) {
    if (contains(kernel.name, pattern) ||
        (expression &&
         regexec(expression->get(), kernel.name.substr(0, kLongestSearchedName).c_str(), 0, nullptr, 0) == 0)) {
      found.push_back(&kernel);
    }
  }
  if (!found.empty()) return found;
  const std::string quoted = shell_quoted(shortened(printable(pattern), 80));
  if (!expression) {
    return Error{fmt::format("cannot use {} as a regular expression: {}", quoted, expression.error().message),
                 "give a part of the kernel's name, or an extended regular expression as for grep -E"};
  }
  return Error{
      fmt::format("no kernel's name matches {}", quoted),
      "leave --kernel out to list them; the one with the most time is " + short_kernel_name(facts.table[0].name)};
}

std::optional<std::string> ncu_command(const KernelFacts& facts, const Kernel& kernel, std::string_view program) {
  const DeviceLimits limits = completed_limits(facts.devices[index_of(kernel.device)].limits);
  const std::optional<LaunchShape>& shape = kernel.launches.front().shape;
  // A trace that does not describe its device still gives registers for CUDA kernels only.
  if (limits.warp_size != 0 ? limits.warp_size != kWarpSize : !shape || shape->registers == 0) return std::nullopt;

  const std::string_view name = without_parameters(kernel.name);
  std::size_t open = name.find('<');
  while (open != std::string_view::npos && name.substr(open).starts_with("<unnamed>")) open = name.find('<', open + 1);
  const std::vector<std::string_view> path = words_of(name.substr(0, open));
  if (path.empty()) return std::nullopt;
  std::string selection = fmt::format("--kernel-name {}", path.back());
  if (name.starts_with("_Z")) selection = "--kernel-name-base mangled " + selection;
  if (const auto word = open == std::string_view::npos ? "" : telling_word(facts, path.back(), name.substr(open));
      !word.empty()) {
    selection = fmt::format("--kernel-name-base demangled --kernel-name 'regex:{}<.*{}'", path.back(), word);
  }
  constexpr std::int64_t kWarmLaunches = 3;
  return fmt::format("ncu --set full --import-source yes {} --launch-skip {} --launch-count 1 -o kernel {}", selection,
                     std::min(kernel.durations.count - 1, kWarmLaunches), program.empty() ? "PROGRAM" : program);
}

}  // namespace warpglass

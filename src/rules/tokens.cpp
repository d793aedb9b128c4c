#include "rules/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace warpglass::rules {
namespace {

bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_space(unsigned char letter) { return std::isspace(letter) != 0; }
// Bytes past ASCII count, so that a character is never cut in two and "°C" is one word.
bool starts_word(unsigned char letter) { return std::isalpha(letter) != 0 || letter == '_' || letter >= 0x80; }
bool is_in_word(unsigned char letter) {
  return starts_word(letter) || is_digit(letter) || letter == '/' || letter == '.';
}
bool is_in_operator(char letter) { return contains("<>=!~&|", {&letter, 1}); }

template <class Belongs>
std::size_t length_of_run(std::string_view text, Belongs belongs) {
  return std::find_if_not(text.begin(), text.end(), belongs) - text.begin();
}

std::size_t length_of_number(std::string_view text) {
  const auto digits_end = [&](std::size_t from) {
    return from + length_of_run(text.substr(from), [](char letter) { return is_digit(letter) || letter == '.'; });
  };
  const auto after_sign = [&](std::size_t at) { return at < text.size() && text[at] == '-' ? at + 1 : at; };
  const std::size_t end = digits_end(after_sign(0));
  if (end == after_sign(0)) return 0;
  if (end == text.size() || std::tolower(static_cast<unsigned char>(text[end])) != 'e') return end;
  const std::size_t exponent = text.substr(end + 1).starts_with('+') ? end + 2 : after_sign(end + 1);
  return digits_end(exponent) > exponent ? digits_end(exponent) : end;
}

Token quoted_text(std::string_view rest) {
  Token token{.kind = Token::Kind::unclosed_text, .written = rest};
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest.front()) return {Token::Kind::text, 0, rest.substr(0, at + 1), std::move(token.text)};
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    token.text += rest[at];
  }
  return token;
}

Token first_token(std::string_view rest) {
  if (rest.front() == '"' || rest.front() == '\'') return quoted_text(rest);
  if (const std::size_t length = length_of_number(rest)) return {Token::Kind::number, 0, rest.substr(0, length)};
  if (starts_word(rest.front())) return {Token::Kind::word, 0, rest.substr(0, length_of_run(rest, is_in_word))};
  return {Token::Kind::symbol, 0, rest.substr(0, std::max<std::size_t>(length_of_run(rest, is_in_operator), 1))};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view rule) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at += length_of_run(rule.substr(at), is_space)) < rule.size();) {
    tokens.push_back(first_token(rule.substr(at)));
    tokens.back().offset = at;
    at += tokens.back().written.size();
  }
  tokens.push_back({.kind = Token::Kind::end, .offset = rule.size()});
  return tokens;
}

}  // namespace warpglass::rules

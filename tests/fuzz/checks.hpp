#pragma once

// What all the targets share: how an input is cut up, and the promises that any output keeps.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass::fuzz {

// A line of "%%" parts an input into files, frames or chunks. There is always at least one.
std::vector<std::string_view> parts_of(std::string_view input);
// Takes what stands before the separator, and the separator.
std::string_view take_until(std::string_view& text, char separator);
// Takes a word. 0 unless it is a number.
std::int64_t take_number(std::string_view& text);
// Only letters, digits and "_-+.", so that it can be a file's name or stand in SQL between quotation marks.
std::string tame_name(std::string_view name);

void require(bool holds, std::string_view promise);
// By a strict parser that is not ours.
bool is_json(std::string_view text);
void require_json(std::string_view text);
// Valid UTF-8, with nothing in it but line breaks that would steer a terminal.
void require_printable(std::string_view text);

// A refusal is as good as a success, if it says why.
template <class T>
bool is_accepted(const Result<T>& result) {
  require(result || !result.error().message.empty(), "an error has a message");
  return static_cast<bool>(result);
}

}  // namespace warpglass::fuzz

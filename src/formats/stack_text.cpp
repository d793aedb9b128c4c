#include "formats/stack_text.hpp"

#include <fmt/core.h>

#include "model/frame_text.hpp"

namespace warpglass::formats {
namespace {

constexpr int kMostFrames = 64;

Stack frame_of(Catalog& catalog, std::string_view text) {
  const auto frame = parse_frame(text);
  if (!frame) return {.function = catalog.intern(text)};
  return {.function = catalog.intern(frame->function), .file = catalog.intern(frame->file), .line = frame->line};
}

}  // namespace

std::string stack_text(const Catalog& catalog, StackId stack) {
  std::string text;
  for (int depth = 0; is_set(stack) && depth < kMostFrames; ++depth) {
    const Stack& frame = catalog.stacks[stack];
    if (depth > 0) text += ';';
    if (is_set(frame.file)) text += fmt::format("{}({}): ", catalog.text(frame.file), frame.line);
    text += catalog.text(frame.function);
    stack = frame.caller;
  }
  return text;
}

StackId intern_stack(Catalog& catalog, std::string_view text) {
  StackId caller{};
  std::vector<std::string_view> frames = split(text, ';');
  std::reverse(frames.begin(), frames.end());
  for (const std::string_view line : frames) {
    if (trimmed(line).empty()) continue;
    Stack frame = frame_of(catalog, trimmed(line));
    frame.caller = caller;
    caller = catalog.intern(frame);
  }
  return caller;
}

}  // namespace warpglass::formats

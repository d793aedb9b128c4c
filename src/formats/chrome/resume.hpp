#pragma once

#include <optional>
#include <string_view>

namespace warpglass::formats {

// Where reading can go on after damage. Each is given the text ahead, and says how much of it to skip.

// The next event, or the bracket that ends the list of events.
std::optional<std::size_t> next_event_or_end(std::string_view ahead);
// The next key of the document that we know, or its closing brace.
std::optional<std::size_t> next_document_key(std::string_view ahead);

}  // namespace warpglass::formats

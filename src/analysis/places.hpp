#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/finding.hpp"
#include "model/catalog.hpp"

namespace warpglass {

// Whether a frame's file is the user's own, and not a framework's, the standard library's or the system's.
bool is_users_file(std::string_view file);

// How old a sampled stack may be and still stand for where a call was made.
inline constexpr Duration kNearSample = std::chrono::milliseconds{50};

enum class PlaceId : std::uint32_t {};

// The lines of the user's code that stacks and Python frames lead to. The zero id means that there is none.
class Places {
 public:
  explicit Places(const Catalog& catalog) : catalog_(catalog) {}

  // The innermost frame that is the user's.
  PlaceId of_stack(StackId stack);
  // Of a frame that is named "file.py(41): function".
  PlaceId of_frame(NameId name);

  std::optional<CodeLine> line(PlaceId place) const;

 private:
  PlaceId intern(std::string_view file, std::int64_t line, std::string_view function);

  const Catalog& catalog_;
  std::vector<CodeLine> lines_;
  std::map<std::tuple<std::string_view, std::int64_t, std::string_view>, PlaceId> ids_;
  std::unordered_map<StackId, PlaceId> of_stacks_;
  std::unordered_map<NameId, PlaceId> of_frames_;
};

// Innermost first, and no more than a few hundred, whatever a file claims.
std::vector<CodeLine> frames_of(const Catalog& catalog, StackId stack);

// "load_batch (train.py:41)"
std::string describe(const CodeLine& line);

}  // namespace warpglass

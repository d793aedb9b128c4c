#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace warpglass::chart {

struct Font {
  int pixels = 12;
  bool bold = false;
};

// A glyph or a disc, as coverages.
struct Stamp {
  int left = 0;  // of the pen, which is on the baseline, or of a disc's centre
  int top = 0;
  int width = 0;
  int height = 0;
  int advance = 0;
  std::vector<std::uint8_t> coverages;
  // The last scene that it was copied into, and where.
  std::uint64_t scene = 0;
  std::uint32_t cells = 0;
};

// Makes each stamp once. A reference lasts until `trim`.
class Stamps {
 public:
  Stamps();
  ~Stamps();

  Stamp& glyph(Font font, char32_t character);
  Stamp& disc(int diameter);
  // Forgets everything if it has grown large, as a server's would with every size and title that it is asked for.
  void trim();

 private:
  struct Faces;

  Stamp& find_glyph(Font font, char32_t character);
  Stamp& add(std::uint64_t key, Stamp&& stamp);

  std::unique_ptr<Faces> faces_;
  std::unordered_map<std::uint64_t, Stamp> stamps_;
  std::array<std::pair<std::uint64_t, Stamp*>, 256> recent_{};
  std::size_t bytes_ = 0;
};

}  // namespace warpglass::chart

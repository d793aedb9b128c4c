#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

struct TextOptions {
  std::size_t width = 120;
  bool colour = false;
  bool brief = false;  // for the end of a run: the verdict, the time accounting, the top kernels and the losses
};

inline constexpr std::string_view kNotAvailable = "n/a";

struct TextColumn {
  enum Kind : std::uint8_t {
    text,    // set left, and cut when the page is narrow
    number,  // set right
    extra,   // a number that a narrow page leaves out, the last one first
  };
  std::string title;
  Kind kind = number;
};

struct TextTable {
  std::vector<TextColumn> columns;
  std::vector<std::vector<std::string>> rows;  // a cell for each column

  // Those whose every cell is n/a.
  void drop_unknown_columns();
};

enum class Tone : std::uint8_t { plain, strong, faint, warning };

// Lays text out for a terminal. What it is given may come from anywhere: it is made printable here.
class Page {
 public:
  explicit Page(const TextOptions& options);

  const TextOptions& options() const { return options_; }

  // Parts what follows from what went before, if anything did.
  void gap();
  void heading(std::string_view title);
  void paragraph(std::string_view text, Tone tone = Tone::plain);
  // An indented paragraph, as under a table.
  void note(std::string_view text, Tone tone = Tone::plain);
  // "  Evidence  text", wrapped under the text. An empty label continues the one before.
  void labelled(std::string_view label, std::string_view text, Tone tone = Tone::plain);
  // On one line however long, so that it can be pasted into a shell.
  void command(std::string_view text);
  void table(TextTable table);

  std::string take() { return std::move(out_); }

 private:
  void wrap(std::string lead, std::size_t indent, std::string_view text, Tone tone);
  std::string toned(std::string_view text, Tone tone) const;

  TextOptions options_;
  std::string out_;
};

}  // namespace warpglass

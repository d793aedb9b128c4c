#pragma once

#include <span>

#include "base/json_writer.hpp"
#include "base/result.hpp"
#include "server/signal/frame.hpp"
#include "signal/matrix.hpp"

namespace warpglass::service {

// A vector, or with `rows` a matrix. Complex numbers are pairs of parts.
struct NamedArray {
  std::string_view name;
  std::vector<double> values;
  bool is_complex = false;
  std::size_t rows = 0;
};

// As NAME_real, and NAME_imag if it is complex.
void write_parts(JsonWriter& json, const NamedArray& array);

// A JSON frame that is being written, and the binary frames that follow it. An array is either decimal, or a frame
// that {"frame": 1, "format": "rf32_le", "shape": [...]} stands for.
class Reply {
 public:
  Reply() = default;
  Reply(const Reply&) = delete;

  JsonWriter& json() { return json_; }
  void set_binary(bool is_binary) { is_binary_ = is_binary; }

  // Ask before computing a large result. All the results of a batch share the room.
  Status make_room(std::size_t numbers);

  void vector(std::string_view name, std::span<const double> values);
  void vector(std::string_view name, std::span<const float> values);
  // A frame shares the cells.
  void matrix(std::string_view name, const dsp::Matrix& cells);

  // As `write_parts` does, or else as a frame under NAME.
  void parts(const NamedArray& array);
  void parts(std::string_view name, const dsp::Matrix& cells, bool is_complex);

  Message finish();

 private:
  void add_frame(std::string_view name, Frame frame, std::string_view format, std::size_t rows, std::size_t columns);
  void add_decimals(std::string_view name, std::span<const float> values, std::size_t rows);

  std::string text_;
  JsonWriter json_{text_};
  Message frames_{Frame{}};
  bool is_binary_ = false;
  double share_used_ = 0;
};

}  // namespace warpglass::service

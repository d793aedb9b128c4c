#pragma once

#include <optional>

#include "formats/arrays/number_array.hpp"
#include "formats/captures/sample_type.hpp"
#include "server/signal/request.hpp"
#include "signal/estimators/matrix_view.hpp"
#include "signal/samples.hpp"

namespace warpglass::service {

inline dsp::MatrixView view_of(const formats::NumberArray& array) {
  return {array.floats, array.rows, array.columns, array.is_complex};
}

// Numbers that came with a request: as NAME_real and NAME_imag, or in the frame that NAME describes.
class RequestArray {
 public:
  static bool is_in(const JsonValue& object, std::string_view name);
  static Result<RequestArray> read(const Request& request, const JsonValue& object, std::string_view name);
  // For a request that has one binary frame and does not describe it.
  static Result<RequestArray> of_frame(const Request& request, const JsonValue& description, std::string_view name);

  // A vector is one row.
  std::size_t rows() const { return rows_; }
  // Integers are left as they came, for the device to convert.
  dsp::Samples samples() const;
  dsp::MatrixView matrix();

 private:
  explicit RequestArray(formats::NumberArray floats) : floats_(std::move(floats)), rows_(floats_.rows) {}
  RequestArray(std::string_view stored, formats::SampleType type, std::size_t rows);
  void convert();

  formats::NumberArray floats_;
  std::string_view stored_;  // empty once the numbers are in `floats_`
  formats::SampleType type_;
  std::size_t rows_ = 1;
};

}  // namespace warpglass::service

#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"

namespace warpglass::formats {

// Text on its way to a file, gzipped or not. The first failure is kept, and ends the writing.
class Output {
 public:
  Output(int descriptor, bool gzip);
  Output(const Output&) = delete;
  ~Output();

  std::string& text() { return text_; }
  // Writes the text when there is enough of it. False once writing has failed.
  bool drain();
  Status finish();

 private:
  class Deflater;
  void write(bool is_last);

  int descriptor_;
  std::unique_ptr<Deflater> deflater_;
  std::string text_;
  Status status_;
};

}  // namespace warpglass::formats

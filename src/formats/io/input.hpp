#pragma once

#include <vector>

#include "formats/io/byte_source.hpp"

namespace warpglass::formats {

// A window that slides over a file or a pipe, with gzip unpacked, UTF-16 made UTF-8 and a byte order mark dropped.
class Input {
 public:
  // So many quotation marks follow the window, which end a scan without a test for the end at each byte.
  static constexpr std::size_t kPaddingBytes = 16;

  // The window starts out filled.
  static Result<Input> open(const std::string& path);
  explicit Input(std::unique_ptr<ByteSource> source);

  std::string_view window() const { return {buffer_.data() + start_, end_ - start_}; }
  void consume(std::size_t bytes) { start_ += bytes; }
  // Moves the window in memory and makes it longer. False when nothing was left to read, or reading failed.
  bool extend();
  // Whether the window could be made this long.
  bool ensure(std::size_t bytes);

  // Whether the window shows the bytes of a regular file as they are, so that a library could open it by name.
  bool is_plain_file() const { return is_plain_file_; }
  const Status& status() const { return status_; }
  std::string_view damage() const { return source_->damage(); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  bool is_plain_file_ = false;
  Status status_;
};

}  // namespace warpglass::formats

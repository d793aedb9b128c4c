#include "formats/io/input.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "formats/io/decoders.hpp"

namespace warpglass::formats {
namespace {

// Small enough to stay in a core's cache between being read and being parsed.
constexpr std::size_t kBlockBytes = 256 << 10;
// A .json.gz that a server or a person has compressed again.
constexpr int kMostGzipLayers = 3;

class FileSource final : public ByteSource {
 public:
  explicit FileSource(FileDescriptor file) : file_(std::move(file)) {}

  Result<std::size_t> read(char* into, std::size_t size) override { return read_some(file_.get(), into, size); }

 private:
  FileDescriptor file_;
};

}  // namespace

Input::Input(std::unique_ptr<ByteSource> source) : source_(std::move(source)) { extend(); }

Result<Input> Input::open(const std::string& path) {
  auto file = open_for_reading(path);
  if (!file) return file.error();
  struct stat status {};
  const bool is_regular = fstat(file->get(), &status) == 0 && S_ISREG(status.st_mode);

  Input input{std::make_unique<FileSource>(std::move(*file))};
  input.is_plain_file_ = is_regular;
  for (int layer = 0; layer < kMostGzipLayers && is_gzip(input.window()); ++layer) {
    input = Input{gunzipped(std::move(input))};
  }
  if (is_utf16(input.window())) input = Input{from_utf16(std::move(input))};
  if (input.window().starts_with(kByteOrderMark)) input.consume(kByteOrderMark.size());
  if (!input.status()) return input.status().error().while_doing(path);
  return input;
}

bool Input::extend() {
  if (ended_) return false;
  const std::size_t kept = end_ - start_;
  if (start_ > 0) std::memmove(buffer_.data(), buffer_.data() + start_, kept);
  start_ = 0;
  end_ = kept;

  const std::size_t wanted = std::max(kBlockBytes, 2 * kept);
  if (buffer_.size() < wanted + kPaddingBytes) buffer_.resize(wanted + kPaddingBytes);
  while (end_ < wanted && !ended_) {
    const auto count = source_->read(buffer_.data() + end_, wanted - end_);
    if (!count) status_ = count.error();
    ended_ = !count || *count == 0;
    if (!ended_) end_ += *count;
  }
  std::fill_n(buffer_.data() + end_, kPaddingBytes, '"');
  return end_ > kept;
}

bool Input::ensure(std::size_t bytes) {
  while (window().size() < bytes) {
    if (!extend()) return false;
  }
  return true;
}

}  // namespace warpglass::formats

#include "formats/captures/region.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kSpoolBlockBytes = 1 << 20;

class RegionSource final : public ByteSource {
 public:
  explicit RegionSource(Region region) : region_(std::move(region)) {}

  Result<std::size_t> read(char* into, std::size_t size) override {
    const auto count = std::min<std::size_t>(size, region_.size() - offset_);
    if (const Status status = region_.read(offset_, {into, count}); !status) return status.error();
    offset_ += static_cast<std::int64_t>(count);
    return count;
  }

 private:
  Region region_;
  std::int64_t offset_ = 0;
};

class PipeSource final : public ByteSource {
 public:
  explicit PipeSource(int descriptor) : descriptor_(descriptor) {}

  Result<std::size_t> read(char* into, std::size_t size) override { return read_some(descriptor_, into, size); }

 private:
  int descriptor_;
};

// Whether the path exists is not told for one that may lie outside.
Result<FileDescriptor> open_under(const std::string& root, const std::string& path) {
  const std::string folder = real_path(root);
  const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
  const Error refusal{path + " is outside the root, or does not exist", "name a file under the root"};
  if (contains(path, {"\0", 1})) return refusal;

  // O_PATH wakes no device and waits on no pipe. The kernel then says what was reached, so no link can be swapped in
  // between the check and the use.
  const FileDescriptor handle{open((path.starts_with('/') ? path : prefix + path).c_str(), O_PATH | O_CLOEXEC)};
  if (!handle) return refusal;
  const std::string link = fmt::format("/proc/self/fd/{}", handle.get());
  const std::string reached = real_path(link);
  if (reached == link || !reached.starts_with(prefix)) return refusal;
  struct stat status {};
  if (fstat(handle.get(), &status) != 0 || !S_ISREG(status.st_mode)) return Error{path + " is not a regular file"};
  FileDescriptor file{open(link.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return os_error("cannot open " + path);
  return file;
}

}  // namespace

Region::Region(FileDescriptor file, std::int64_t size)
    : file_(std::make_shared<FileDescriptor>(std::move(file))), size_(size) {}

Region Region::part(std::int64_t offset, std::int64_t size) const {
  Region inner = *this;
  const std::int64_t skipped = std::clamp<std::int64_t>(offset, 0, size_);
  inner.offset_ += skipped;
  inner.size_ = std::clamp<std::int64_t>(size, 0, size_ - skipped);
  return inner;
}

Status Region::read(std::int64_t offset, std::span<char> into) const {
  if (offset < 0 || offset > size_ || std::ssize(into) > size_ - offset) return Error{"the file ends too soon"};
  while (!into.empty()) {
    const ssize_t count = pread(file_->get(), into.data(), into.size(), offset_ + offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return os_error("cannot read the capture");
    if (count == 0) return Error{"the capture got shorter while it was being read"};
    into = into.subspan(count);
    offset += count;
  }
  return {};
}

std::string Region::bytes(std::int64_t offset, std::size_t most) const {
  std::string text(std::min<std::size_t>(most, part(offset).size()), '\0');
  return read(offset, text) ? text : std::string{};
}

std::unique_ptr<ByteSource> Region::stream() const { return std::make_unique<RegionSource>(*this); }

Result<Region> open_region(const std::string& path, const CaptureOptions& options) {
  const bool is_confined = !options.root.empty();
  if (!is_confined && path == "-") {
    PipeSource input{STDIN_FILENO};
    return spooled(input, options.most_unpacked_bytes);
  }
  auto file = is_confined ? open_under(options.root, path) : open_for_reading(path);
  if (!file) return file.error();
  struct stat status {};
  if (fstat(file->get(), &status) != 0) return os_error("cannot read " + path);
  if (S_ISREG(status.st_mode)) return Region{std::move(*file), status.st_size};
  if (!S_ISFIFO(status.st_mode)) return Error{path + " is neither a file nor a pipe", "name the capture itself"};
  PipeSource pipe{file->get()};
  return spooled(pipe, options.most_unpacked_bytes);
}

Result<Region> spooled(ByteSource& source, std::int64_t most_bytes) {
  std::string name = environment_variable("TMPDIR").value_or("/tmp") + "/warpglass-XXXXXX";
  FileDescriptor file{mkostemp(name.data(), O_CLOEXEC)};
  if (!file) return os_error("cannot make a temporary file in " + directory_of(name));
  unlink(name.c_str());

  std::vector<char> block(kSpoolBlockBytes);
  for (std::int64_t size = 0;;) {
    const auto count = source.read(block.data(), block.size());
    if (!count) return count.error();
    if (*count == 0) return Region{std::move(file), size};
    size += static_cast<std::int64_t>(*count);
    if (size > most_bytes) {
      return Error{fmt::format("it unpacks to more than the limit of {}", format_bytes(most_bytes)),
                   "unpack it into a file, and name that"};
    }
    if (const Status written = write_all(file.get(), {block.data(), *count}); !written) {
      return Error{written.error().while_doing("unpacking into " + directory_of(name)).message,
                   "set TMPDIR to a folder with room"};
    }
  }
}

}  // namespace warpglass::formats

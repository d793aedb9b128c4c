#include "formats/io/output.hpp"

#include <cstdint>
#include <isa-l/igzip_lib.h>
#include <vector>

#include "base/files.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kWrittenBlockBytes = 256 << 10;

}  // namespace

class Output::Deflater {
 public:
  Deflater() {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    stream_.level_buf = workspace_.data();
    stream_.level_buf_size = static_cast<std::uint32_t>(workspace_.size());
  }

  Status write(int descriptor, std::string& text, bool is_last) {
    stream_.next_in = reinterpret_cast<std::uint8_t*>(text.data());
    stream_.avail_in = static_cast<std::uint32_t>(text.size());
    stream_.end_of_stream = is_last ? 1 : 0;
    Status status;
    while (status && (stream_.avail_in > 0 || (is_last && stream_.internal_state.state != ZSTATE_END))) {
      stream_.next_out = reinterpret_cast<std::uint8_t*>(packed_.data());
      stream_.avail_out = kWrittenBlockBytes;
      if (isal_deflate(&stream_) != COMP_OK) return Error{"cannot compress"};
      status = write_all(descriptor, {packed_.data(), kWrittenBlockBytes - stream_.avail_out});
    }
    return status;
  }

 private:
  isal_zstream stream_{};
  std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(std::size_t{ISAL_DEF_LVL2_DEFAULT});
  std::vector<char> packed_ = std::vector<char>(kWrittenBlockBytes);
};

Output::Output(int descriptor, bool gzip)
    : descriptor_(descriptor), deflater_(gzip ? std::make_unique<Deflater>() : nullptr) {}

Output::~Output() = default;

void Output::write(bool is_last) {
  if (status_) status_ = deflater_ ? deflater_->write(descriptor_, text_, is_last) : write_all(descriptor_, text_);
  text_.clear();
}

bool Output::drain() {
  if (text_.size() >= kWrittenBlockBytes) write(false);
  return static_cast<bool>(status_);
}

Status Output::finish() {
  write(true);
  return status_;
}

}  // namespace warpglass::formats

#include "formats/chrome/copy_sizes.hpp"

namespace warpglass::formats {
namespace {

// Bounds the memory. Past it the oldest go without a size.
constexpr std::size_t kMostUnmatched = 1 << 20;

}  // namespace

void CopySizes::add_call(Link link, std::int64_t bytes) {
  if (auto work = waiting_.extract(link)) {
    work.mapped().bytes = bytes;
    return release(work.mapped());
  }
  sizes_[link] = bytes;
  if (sizes_.size() > kMostUnmatched) sizes_.erase(sizes_.begin());
}

void CopySizes::add_unsized(Span work) {
  if (const auto size = sizes_.extract(work.link)) {
    work.bytes = size.mapped();
    return release(work);
  }
  waiting_.emplace(work.link, work);
  if (waiting_.size() > kMostUnmatched) release(waiting_.extract(waiting_.begin()).mapped());
}

void CopySizes::finish() {
  for (const auto& [link, work] : waiting_) release(work);
  waiting_.clear();
}

}  // namespace warpglass::formats

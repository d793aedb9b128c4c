#include "store/file_writer.hpp"

#include <tuple>

#include "base/units.hpp"

namespace warpglass {
namespace {

// Each commit syncs the disk twice, so they are batched.
constexpr Duration kWriteInterval = std::chrono::milliseconds{250};

}  // namespace

FileWriter::FileWriter(std::unique_ptr<ChunkFile> file, WriterLimits limits)
    : file_(std::move(file)), limits_(limits), thread_([this] { write_until_stopped(); }) {}

FileWriter::~FileWriter() { stop(); }

void FileWriter::commit(std::vector<Chunk> chunks) {
  const std::scoped_lock lock{mutex_};
  for (Chunk& chunk : chunks) {
    // The catalog is never dropped: later rows need it.
    if (queued_bytes_ + chunk.size() > limits_.queued_bytes && is_timeline_table(chunk.info.table)) {
      dropped_rows_ += chunk.info.rows;
    } else {
      queued_bytes_ += chunk.size();
      queued_.push_back(std::move(chunk));
    }
  }
}

Status FileWriter::write_queued() {
  // What failed before goes first and alone, so that a full disk is not offered ever more.
  if (writing_.empty()) {
    const std::scoped_lock lock{mutex_};
    std::swap(writing_, queued_);
  }
  if (writing_.empty()) return {};
  std::size_t bytes = 0;
  for (const Chunk& chunk : writing_) bytes += chunk.size();
  if (auto status = file_->make_room(static_cast<std::int64_t>(bytes), limits_.file_bytes); !status) return status;
  if (auto status = file_->append(writing_); !status) return status;
  const std::scoped_lock lock{mutex_};
  queued_bytes_ -= bytes;
  writing_.clear();
  return {};
}

void FileWriter::write_until_stopped() {
  std::unique_lock lock{mutex_};
  while (!wake_.wait_for(lock, kWriteInterval, [this] { return stopping_; })) {
    lock.unlock();
    std::ignore = write_queued();  // tried again, and reported by `finish` if it never works
    lock.lock();
  }
}

void FileWriter::stop() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

Status FileWriter::finish(Duration patience) {
  stop();
  const Time deadline = now() + patience;
  const auto patiently = [&](auto attempt) {
    Status status = attempt();
    while (!status && is_lock_timeout(status.error()) && now() < deadline) status = attempt();
    return status;
  };
  Status status;
  while (status && !(writing_.empty() && queued_.empty())) status = patiently([this] { return write_queued(); });

  std::int64_t lost = dropped_rows_;
  for (const auto* chunks : {&writing_, &queued_}) {
    for (const Chunk& chunk : *chunks) lost += is_timeline_table(chunk.info.table) ? chunk.info.rows : 0;
  }
  Status closed = patiently([&] { return file_->close(static_cast<bool>(status), lost); });
  file_.reset();
  if (!status) return status.error().while_doing(count_of(lost, "event was", "events were") + " not written");
  return closed;
}

}  // namespace warpglass

// Stands in for the PM sampling and host calls of libcupti.so.13. Its images hold the numbers of recorded samples, and
// evaluating one looks up what the real library made of that sample.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "base/files.hpp"
#include "base/time.hpp"
#include "sensors/counters/cupti_abi.hpp"
#include "stand_ins/machine.hpp"
#include "stand_ins/recorded_table.hpp"

namespace warpglass::cupti {

struct OpaqueHost {};

struct OpaqueSession {
  int gpu = 0;
  std::uint64_t period_ns = 0;
  std::uint64_t started_ns = 0;
  std::uint64_t next_sample = 0;
};

}  // namespace warpglass::cupti

namespace warpglass::stand_in {
namespace {

constexpr std::uint64_t kClockMhz = 1400;
constexpr std::uint64_t kLossCycle = 100;
constexpr std::uint64_t kEmptySample = 50;
constexpr std::uint64_t kFirstSampleAfterLoss = 60;

std::array<std::atomic<bool>, kMostGpus> is_held;

const RecordedTable& recorded() {
  static const RecordedTable& table = *new RecordedTable{"counter-image.csv"};
  return table;
}

const char* chip() {
  const char* named = std::getenv("STAND_IN_CHIP");
  return named ? named : "GH100";
}

int gpu_at(std::size_t ordinal) { return cuda_gpus().at(ordinal); }

// An image is a count, then that many samples' numbers.
std::uint64_t word_at(const std::uint8_t* image, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, image + index * sizeof word, sizeof word);
  return word;
}

void set_word(std::uint8_t* image, std::size_t index, std::uint64_t word) {
  std::memcpy(image + index * sizeof word, &word, sizeof word);
}

bool is_empty(std::uint64_t number) { return is_on("STAND_IN_LOSSY") && number % kLossCycle == kEmptySample; }

bool is_lost(std::uint64_t number) {
  return is_on("STAND_IN_LOSSY") && number % kLossCycle > kEmptySample && number % kLossCycle < kFirstSampleAfterLoss;
}

}  // namespace

STAND_IN_EXPORT int cuptiProfilerInitialize(cupti::Initialize* /*request*/) { return fault(__func__); }

STAND_IN_EXPORT int cuptiDeviceGetChipName(cupti::ChipName* request) {
  request->name = chip();
  return fault(__func__, gpu_at(request->device));
}

STAND_IN_EXPORT int cuptiPmSamplingGetCounterAvailability(cupti::Availability* request) {
  const std::string image = recorded_file("counter-availability.bin");
  if (request->image) std::copy_n(image.begin(), std::min(image.size(), request->size), request->image);
  request->size = image.size();
  return fault(__func__, gpu_at(request->device));
}

STAND_IN_EXPORT int cuptiProfilerHostInitialize(cupti::CreateHost* request) {
  if (const int code = fault(__func__)) return code;
  // As 13.2 does, which sets a member that older callers do not have.
  std::memset(reinterpret_cast<char*>(request) + request->header.size, 0, sizeof(void*));
  request->host = new cupti::OpaqueHost;
  return 0;
}

STAND_IN_EXPORT int cuptiProfilerHostDeinitialize(cupti::DestroyHost* request) {
  delete request->host;
  return 0;
}

STAND_IN_EXPORT int cuptiProfilerHostConfigAddMetrics(cupti::AddMetrics* request) {
  const auto is_recorded = [](const char* name) { return recorded().column_named(name).has_value(); };
  return std::all_of(request->names, request->names + request->count, is_recorded) ? fault(__func__) : cupti::kUnknown;
}

STAND_IN_EXPORT int cuptiProfilerHostGetConfigImageSize(cupti::ConfigSize* request) {
  request->size = 1;
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiProfilerHostGetConfigImage(cupti::GetConfig* /*request*/) { return fault(__func__); }

STAND_IN_EXPORT int cuptiProfilerHostGetNumOfPasses(cupti::CountPasses* request) {
  request->passes = 1;
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiProfilerHostEvaluateToGpuValues(cupti::Evaluate* request) {
  const std::uint64_t number = word_at(request->image, 1 + request->sample);
  const std::size_t row = number == 0 ? 0 : 1 + (number - 1) % (recorded().row_count() - 1);  // row 0 is torn
  for (std::size_t at = 0; at < request->count; ++at) request->values[at] = recorded().at(row, request->names[at]);
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiPmSamplingEnable(cupti::Enable* request) {
  const int gpu = gpu_at(request->device);
  if (const int code = fault(__func__, gpu)) return code;
  if (is_held[gpu].exchange(true)) return cupti::kHardwareBusy;
  request->session = new cupti::OpaqueSession{gpu};
  return 0;
}

STAND_IN_EXPORT int cuptiPmSamplingDisable(cupti::Control* request) {
  const int gpu = request->session->gpu;
  is_held[gpu] = false;
  delete request->session;
  return fault(__func__, gpu);
}

STAND_IN_EXPORT int cuptiPmSamplingSetConfig(cupti::SetConfig* request) {
  const std::string_view name = chip();
  const bool timed = request->trigger == cupti::Trigger::nanoseconds;
  if (timed && (name.starts_with("TU") || name == "GA100")) return cupti::kNotSupported;
  request->session->period_ns = timed ? request->interval : request->interval * 1000 / kClockMhz;
  return fault(__func__, request->session->gpu);
}

STAND_IN_EXPORT int cuptiPmSamplingGetCounterDataSize(cupti::ImageSize* request) {
  request->size = (1 + request->most_samples) * sizeof(std::uint64_t);
  return fault(__func__, request->session->gpu);
}

STAND_IN_EXPORT int cuptiPmSamplingCounterDataImageInitialize(cupti::ClearImage* request) {
  std::fill_n(request->image, request->size, 0);
  return fault(__func__, request->session->gpu);
}

STAND_IN_EXPORT int cuptiPmSamplingStart(cupti::Control* request) {
  request->session->started_ns = nanoseconds(wall_now());
  return fault(__func__, request->session->gpu);
}

STAND_IN_EXPORT int cuptiPmSamplingStop(cupti::Control* request) { return fault(__func__, request->session->gpu); }

STAND_IN_EXPORT int cuptiPmSamplingDecodeData(cupti::Decode* request) {
  cupti::OpaqueSession& session = *request->session;
  if (const int code = fault(__func__, session.gpu)) return code;
  // A wall clock that steps back stalls the session, which is the worst that a driver might do.
  const auto wall_ns = std::max<std::uint64_t>(nanoseconds(wall_now()), session.started_ns);
  const std::uint64_t taken = (wall_ns - session.started_ns) / session.period_ns;
  const std::size_t room = request->size / sizeof(std::uint64_t) - 1;
  std::uint64_t count = word_at(request->image, 0);
  for (; session.next_sample < taken && count < room; ++session.next_sample) {
    if (!is_lost(session.next_sample)) set_word(request->image, ++count, session.next_sample);
  }
  set_word(request->image, 0, count);
  request->stop = count == room ? cupti::DecodeStop::image_full : cupti::DecodeStop::end_of_records;
  return 0;
}

STAND_IN_EXPORT int cuptiPmSamplingGetCounterDataInfo(cupti::CountSamples* request) {
  request->completed = word_at(request->image, 0);
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiPmSamplingCounterDataGetSampleInfo(cupti::SampleTimes* request) {
  const cupti::OpaqueSession& session = *request->session;
  const std::uint64_t number = word_at(request->image, 1 + request->sample);
  request->start_ns = session.started_ns + number * session.period_ns;
  request->end_ns = request->start_ns + (is_empty(number) ? 0 : session.period_ns);
  return fault(__func__, session.gpu);
}

}  // namespace warpglass::stand_in

// The tracer as a whole is tested in real processes, in tests/e2e.

#include <random>

#include "support/environment.hpp"
#include "tracer/cuda/activity_decoder.hpp"
#include "tracer/opencl/clock_fit.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using namespace tracer;

TEST(Correlations, GoOnPastTheirWrapAndMayArriveLate) {
  CorrelationUnwrapper links;
  for (const std::uint32_t id : {5U, 3U, 0x7000'0000U, 0xE000'0000U, 0xFFFF'FFFEU}) EXPECT_EQ(links.unwrap(id), id);
  EXPECT_EQ(links.unwrap(2), 0x1'0000'0002);
  EXPECT_EQ(links.unwrap(0xFFFF'FFFF), 0xFFFF'FFFF);
  EXPECT_EQ(links.unwrap(0), 0);
}

TEST(OpenClClock, FollowsADeviceThatIsOffsetAndDrifts) {
  const auto on_device = [](Time time) { return DeviceTime{time.time_since_epoch() * 10'001 / 10'000 + 1000h}; };
  std::mt19937 random{1};
  ClockFit fit;
  Time call;
  for (; call < Time{20s}; call += 1ms) {
    fit.observe(on_device(call + Duration{random() % 3000}), {call, call + 5us});
  }
  // With no drift in the fit, a second ahead would be 100 us off.
  EXPECT_LT(std::chrono::abs(fit.to_host(on_device(call + 1s)) - (call + 1s)), 10us);
}

TEST(OpenClClock, NeverPutsWorkBeforeItsCall) {
  ClockFit fit;
  fit.observe(DeviceTime{50s}, {Time{1s}, Time{1s + 10us}});
  fit.observe(DeviceTime{2s}, {Time{2s}, Time{2s + 10us}});  // the device's clock was reset
  EXPECT_EQ(fit.to_host(DeviceTime{2s + 1us}), Time{2s + 1us});
}

}  // namespace
}  // namespace warpglass::test

// Runs our choice of metrics, and our evaluation of them, through the toolkit's real CUPTI. Neither needs a GPU.

#include "sensors/counters/metric_set.hpp"

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "support/environment.hpp"

#ifdef WARPGLASS_TOOLKIT_CUPTI
#include <cuda.h>
#endif

namespace warpglass::test {
namespace {

class RealCupti : public testing::Test {
 protected:
  // Other versions know other chips, and 13.2 overflows its stack when there is no driver.
  void SetUp() override {
#if defined(WARPGLASS_TOOLKIT_CUPTI) && CUDA_VERSION / 10 == 1300
    api.emplace(cupti::Api{must(SharedLibrary::open(WARPGLASS_TOOLKIT_CUPTI))});
#else
    GTEST_SKIP() << "this needs the CUPTI of a CUDA 13.0 toolkit";
#endif
  }

  std::optional<cupti::Api> api;
};

std::vector<std::uint8_t> bytes_of(const std::string& fixture) {
  const std::string text = contents_of(fixture_path(fixture));
  return {text.begin(), text.end()};
}

struct Family {
  std::vector<std::string> chips;
  std::vector<Sensor> missing;
};

TEST_F(RealCupti, CountsInOnePassAllThatEachChipCan) {
  using enum Sensor;
  const std::vector<Family> families{
      {{"TU102", "TU104", "TU106"}, {tensor_active, l2_hit, l1_sectors}},
      {{"TU116", "TU117"}, {fp64_active, l2_hit, l1_sectors}},
      {{"GA100"}, {l2_hit, l1_hit, l1_sectors}},
      {{"GA102", "GA103", "GA104", "GA106", "GA107", "AD102", "AD103", "AD104", "AD106", "AD107"},
       {fp32_active, l1_hit, l1_sectors}},
      {{"GH100", "GB100", "GB102"}, {}},
      {{"GB110"}, {l1_hit, l1_sectors}},
      {{"GB202", "GB203", "GB205", "GB206", "GB207"}, {fp32_active, fp64_active, l1_hit, l1_sectors}},
      {{"GA10B", "GB10B"},
       {dram_read, dram_write, dram_read_bytes, dram_write_bytes, pcie_read_bytes, pcie_write_bytes, fp32_active,
        l1_hit, l1_sectors}},
      {{"GB20B"},
       {dram_read, dram_write, dram_read_bytes, dram_write_bytes, pcie_read_bytes, pcie_write_bytes, fp32_active,
        fp64_active, l1_hit, l1_sectors}},
  };
  for (const Family& family : families) {
    for (const std::string& chip : family.chips) {
      const MetricSet metrics = must(MetricSet::select(*api, {chip}));
      EXPECT_THAT(metrics.missing(), testing::UnorderedElementsAreArray(family.missing)) << chip;
      EXPECT_EQ(metrics.names().size() + metrics.missing().size(), 22) << chip;
      cupti::CountPasses counted{.size = metrics.config().size(), .config = metrics.config().data()};
      must(api->count_passes(counted));
      EXPECT_EQ(counted.passes, 1) << chip;
    }
  }
}

TEST_F(RealCupti, RefusesChipsBeforeTuringAndAfterItsTime) {
  EXPECT_THAT(error_of(MetricSet::select(*api, {"GV100"})), testing::HasSubstr("Turing or later"));
  EXPECT_THAT(error_of(MetricSet::select(*api, {"GZ999"})), testing::HasSubstr("no newer than CUPTI"));
}

TEST_F(RealCupti, EvaluatesARecordedImageAsItDidOnTheH100) {
  const MetricSet metrics = must(MetricSet::select(*api, {"GH100", bytes_of("h100/counter-availability.bin")}));
  const auto image = bytes_of("h100/counter-image.bin.xz");
  const std::string table = contents_of(fixture_path("h100/counter-image.csv"));
  const auto lines = split(trimmed(table), '\n');
  ASSERT_EQ(lines.size(), 1 + 31);

  // After the two times, the columns are in the order of the sensor table.
  constexpr std::size_t kFirstMetric = 2;
  const auto header = split(lines.front(), ',');
  EXPECT_THAT(std::vector<std::string_view>(metrics.names().begin(), metrics.names().end()),
              testing::UnorderedElementsAreArray(header.begin() + kFirstMetric, header.end()));
  for (std::size_t sample = 0; sample + 1 < lines.size(); ++sample) {
    const SensorValues values = must(metrics.evaluate(image, sample));
    const auto cells = split(lines[sample + 1], ',');
    for (std::size_t column = kFirstMetric; column < cells.size(); ++column) {
      EXPECT_EQ(values[kSensors[column - kFirstMetric].sensor], parse_double(cells[column]))
          << header[column] << " of sample " << sample;
    }
    EXPECT_EQ(is_possible(values), sample > 0) << "only the first is torn";
  }
}

}  // namespace
}  // namespace warpglass::test

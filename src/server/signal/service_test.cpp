#include "server/signal/service.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <numbers>
#include <random>

#include "server/signal/capture_routes.hpp"
#include "server/signal/decimal_arrays.hpp"
#include "server/signal/limits.hpp"
#include "server/signal/narrow_band.hpp"
#include "support/environment.hpp"

namespace warpglass::service {
namespace {

using test::error_of;
using test::must;
using testing::HasSubstr;

Result<std::vector<float>> floats_in(std::string_view items) {
  std::vector<float> values;
  const Status read = parse_floats(items, "x", values);
  return read ? Result<std::vector<float>>{values} : read.error();
}

std::vector<float> floats_of_every_size() {
  std::vector<float> values{0, -0.0F, 1, 0.1F, 9.9999999F, 1e-45F, -3.4028235e38F, 1.17549435e-38F};
  for (int exponent = -44; exponent <= 38; ++exponent) {
    const auto power = static_cast<float>(std::pow(10.0, exponent));
    values.insert(values.end(), {power, std::nextafter(power, 0.0F), std::nextafter(power, INFINITY)});
  }
  for (int exponent = -149; exponent <= 127; ++exponent) values.push_back(std::ldexp(1.0F, exponent));
  std::mt19937 random{1};
  while (values.size() < 50'000) {
    if (const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random())); std::isfinite(value))
      values.push_back(value);
  }
  return values;
}

TEST(DecimalArrays, EveryFloatIsWrittenSoThatItReadsBack) {
  const std::vector<float> values = floats_of_every_size();
  std::string text;
  append_floats(text, values);
  const char* next = text.c_str();
  for (const float value : values) {
    char* end = nullptr;
    ASSERT_EQ(std::bit_cast<std::uint32_t>(std::strtof(next + 1, &end)), std::bit_cast<std::uint32_t>(value)) << value;
    next = end;
  }
  EXPECT_STREQ(next, "]");
}

TEST(DecimalArrays, ReadsWhatPythonAndJavaScriptWrite) {
  const std::vector<float> values = floats_of_every_size();
  for (const char* layout : {"{},", " {:.17e}\n,", "{:.60f},", "{:.9G},"}) {
    std::string text;
    for (const double value : values) text += fmt::format(fmt::runtime(layout), value);
    text.pop_back();
    EXPECT_TRUE(must(floats_in(text)) == values) << layout;
  }
  EXPECT_THAT(must(floats_in("12345678, 123456789012345678901234,1e-400")),
              testing::ElementsAre(12345678, 1.2345678901e23F, 0));
  EXPECT_TRUE(must(floats_in(" \n")).empty());
}

TEST(DecimalArrays, NamesTheItemThatIsNoFloat) {
  for (const char* item :
       {"NaN", "-Infinity", "null", "1e39", "1e999", "\"1\"", "1.", "-", ".5", "1e", "1 2", "0x10", "é"})
    EXPECT_THAT(error_of(floats_in(fmt::format("1, 2, {}, 4", item))), HasSubstr(fmt::format("x[2] is {},", item)));
  EXPECT_THAT(error_of(floats_in("1,2,")), HasSubstr("x[2] is empty"));
  std::string many;
  for (int count = 0; count < 200'000; ++count) many += "0.5,";
  EXPECT_THAT(error_of(floats_in(many + "true")), HasSubstr("x[200000] is true"));
}

TEST(DecimalArrays, WritesRows) {
  std::string text;
  append_floats(text, std::vector<float>{1, -0.25F, NAN, 3e10F}, 2);
  EXPECT_EQ(text, "[[ 1.00000000e+00,-2.50000000e-01],[           null, 3.00000010e+10]]");
}

std::string answer_to(const Message& request) {
  Counters counters;
  return std::string{Dispatcher{counters, "", {}, {}}.answer(request).front().bytes};
}

TEST(Dispatcher, EveryCutOfARequestIsInvalidJson) {
  const std::string whole =
      R"({"command": "ica", "note": "a\"_real\":[", "iq_real": [[1, 2], [3, 4]], "params": {"sources": 2}})";
  EXPECT_THAT(answer_to({{whole}}), HasSubstr("too few samples"));
  for (std::size_t length = 0; length < whole.size(); ++length)
    EXPECT_THAT(answer_to({Frame::of(whole.substr(0, length))}), HasSubstr("Invalid JSON: ")) << length;
  for (const char* text : {"[]", "ping", R"({"command": ping})", R"({"command": "ping",})", R"({"command":})", "{} {}"})
    EXPECT_THAT(answer_to({{text}}), HasSubstr("Invalid JSON: ")) << text;
  EXPECT_THAT(answer_to({}), HasSubstr("Invalid JSON: "));
  EXPECT_THAT(answer_to({Frame::of("{\"a\":" + std::string(100'000, '['))}), HasSubstr("Invalid JSON: "));
}

TEST(Dispatcher, RefusesWhatIsOverALimitWithoutQueueingIt) {
  const std::string piece(kMostRequestBytes / 64, ' ');
  const Message request(65, Frame{piece});
  EXPECT_TRUE(Dispatcher::is_instant(request));
  EXPECT_THAT(answer_to(request), HasSubstr("over the limit of 256 MiB"));
  EXPECT_THAT(answer_to({Frame::of("{\"a\": \"" + std::string(kMostOutlineBytes, 'a') + "\"}")}),
              HasSubstr("limit of 8"));
}

TEST(Dispatcher, TakesFramesAtAnyAlignment) {
  const std::array<float, 4> identity{1, 0, 0, 1};
  const std::string bytes = "?" + std::string{reinterpret_cast<const char*>(identity.data()), sizeof identity};
  EXPECT_THAT(answer_to({{R"({"command": "lasso", "a": {"format": "rf32_le", "shape": [2, 2]}, "y_real": [3, 0.5],
                              "params": {"lambda": 4}})"},
                         {std::string_view{bytes}.substr(1)}}),
              HasSubstr(R"("lambda_max":3,)"));
}

TEST(Exposure, OnlyLoopbackGoesWithoutKeys) {
  for (const char* address :
       {"tcp://127.0.0.1:0", "tcp://127.8.9.1:*", "tcp://localhost:7", "tcp://[::1]:7", "ipc://here"})
    EXPECT_TRUE(check_exposure({must(parse_endpoint(address))})) << address;
  for (const char* address : {"tcp://*:7", "tcp://0.0.0.0:7", "tcp://[::]:7", "tcp://eth0:7", "tcp://192.0.2.1:7",
                              "tcp://127.0.0.1.example.org:7", "tcp://127.0.0.1:1;192.0.2.1:7"}) {
    const Endpoint endpoint = must(parse_endpoint(address));
    EXPECT_THAT(error_of(check_exposure({endpoint})), HasSubstr("needs CURVE keys")) << address;
    EXPECT_FALSE(check_exposure({.endpoint = endpoint, .key_file = "k"}));
    EXPECT_FALSE(check_exposure({.endpoint = endpoint, .joins_broker = true, .key_file = "k", .client_keys = "c"}));
    EXPECT_TRUE(check_exposure({.endpoint = endpoint, .key_file = "k", .client_keys = "c"}));
    EXPECT_TRUE(check_exposure({.endpoint = endpoint, .joins_broker = true, .key_file = "k", .broker_key_file = "b"}));
  }
  for (const char* address :
       {"127.0.0.1:7", "tcp://127.0.0.1", "tcp://:7", "tcp://127.0.0.1:70000", "ws://127.0.0.1:7", "ipc://"})
    EXPECT_THAT(error_of(parse_endpoint(address)), HasSubstr("is not an address")) << address;
  EXPECT_EQ(ServiceOptions{}.endpoint.address, "tcp://127.0.0.1:5555");
}

std::vector<dsp::Complex> tones(std::size_t count, std::initializer_list<double> frequencies) {
  std::vector<dsp::Complex> samples(count);
  for (const double frequency : frequencies) {
    for (std::size_t at = 0; at < count; ++at)
      samples[at] += dsp::Complex{std::polar(1.0, 2 * std::numbers::pi * frequency * static_cast<double>(at))};
  }
  return samples;
}

TEST(NarrowBand, KeepsItsToneAndLosesTheOthers) {
  const std::vector<dsp::Complex> wide = tones(40'000, {0.214, 0.25, -0.3});
  const NarrowBand band = must(narrow_band(std::span{wide}, 0.2, 0.22, 1000));
  ASSERT_EQ(band.samples.size(), 1000);
  EXPECT_NEAR(static_cast<double>(band.decimation), 30, 1);
  const std::vector<dsp::Complex> expected = tones(1000, {0.004 * static_cast<double>(band.decimation)});
  for (std::size_t at = 20; at < 1000; ++at) ASSERT_LT(std::abs(band.samples[at] - expected[at]), 2e-3) << at;
}

double column_of_peak(const Picture& picture, std::size_t row) {
  const std::span<const float> cells = picture.cells.row(row);
  return picture.columns[std::max_element(cells.begin(), cells.end()) - cells.begin()];
}

TEST(CapturePictures, EachPutsAToneWhereItIs) {
  const std::vector<dsp::Complex> wide = tones(100'000, {0.214});
  const dsp::Samples samples{std::span{wide}};
  for (const Region region : {Region{20'000, 60'000, 0.2, 0.22}, Region{0, 100'000, -0.4, 0.5}}) {
    const double tolerance = (region.high - region.low) / 50;
    const Picture waterfall = must(waterfall_of(samples, region, dsp::Reduction::mean, {}));
    EXPECT_NEAR(column_of_peak(waterfall, 5), 0.214, tolerance);
    EXPECT_NEAR(waterfall.rows.first, static_cast<double>(region.start), 500);
    EXPECT_NEAR(column_of_peak(must(spectrum_of(samples, region, {})), 0), 0.214, tolerance);
    EXPECT_NEAR(column_of_peak(must(wigner_plane_of(samples, region, true, {})), 500), 0.214, tolerance);

    const double from_middle = 0.214 - (region.low + region.high) / 2;
    const Picture plain = must(correlation_surface_of(samples, region, false, {}));
    EXPECT_NEAR(column_of_peak(plain, plain.rows.count / 2), from_middle, tolerance);
    const Picture conjugate = must(correlation_surface_of(samples, region, true, {}));
    const std::span<const float> cells = conjugate.cells.cells();
    const std::size_t peak = std::max_element(cells.begin(), cells.end()) - cells.begin();
    EXPECT_NEAR(conjugate.rows[peak / conjugate.columns.count], 2 * from_middle, tolerance);
  }
}

TEST(CaptureRoutes, RefuseARegionOutsideTheCapture) {
  const test::TemporaryDirectory folder;
  const CaptureRoutes routes{must(formats::Capture::open(folder.write("flat.cs16", std::string(8000, '\1')))), "flat"};
  const auto ask = [&](const std::string& target) {
    return routes.answer({.target = CaptureRoutes::kPrefix + target});
  };
  EXPECT_THAT(ask("capture").body, HasSubstr(R"("samples":2000,"sample_rate_hz":null)"));
  EXPECT_EQ(ask("nothing").status, 404);
  for (const std::string name : {"waterfall", "spectrum", "wigner", "correlation", "constellation"}) {
    EXPECT_EQ(ask(name + "?start=0&count=2000&low=-0.5&high=0.5").status, 200) << name;
    EXPECT_NE(ask(name + "?start=1999&count=1&low=0&high=1e-6").status, 500) << name;
    for (const char* query : {"", "?start=1&count=2000&low=0&high=0.1", "?start=0&count=1e300&low=0&high=0.1",
                              "?start=0&count=9&low=0.1&high=0.1", "?start=0&count=9&low=nan&high=0.1"})
      EXPECT_EQ(ask(name + query).status, 400) << name << query;
  }
}

}  // namespace
}  // namespace warpglass::service

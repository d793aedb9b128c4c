#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "formats/captures/annotate.hpp"
#include "formats/captures/names.hpp"
#include "formats/captures/region.hpp"
#include "support/environment.hpp"

namespace warpglass::test {
namespace {

using namespace formats;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Values = std::vector<std::complex<float>>;

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

// Real 8-bit samples, so that a test can spell its data as text.
std::string letters(const Capture& capture, std::int64_t first = 0) {
  std::string stored(capture.info().samples - first, '\0');
  must(capture.read_stored(first, stored));
  return stored;
}

Values values_of(const Capture& capture) {
  Values values(capture.info().samples);
  must(capture.read(0, values));
  return values;
}

std::string warnings_of(const Capture& capture) {
  std::string text;
  for (const Error& warning : capture.info().warnings) text += warning.message + '\n';
  return text;
}

class CapturesTest : public testing::Test {
 protected:
  std::string pair(const std::string& data, const std::string& global, const std::string& captures = "",
                   const std::string& annotations = "", const std::string& name = "r") {
    folder.write(name + ".sigmf-data", data);
    const std::string type = global.find("core:datatype") == std::string::npos ? R"("core:datatype": "ri8", )" : "";
    return folder.write(
        name + ".sigmf-meta",
        fmt::format(R"({{"global": {{{}"core:version": "1.2.0"{}{}}}, "captures": [{}], "annotations": [{}]}})", type,
                    global.empty() ? "" : ", ", global, captures, annotations));
  }
  static Capture open(const std::string& path, const CaptureOptions& options = {}) {
    return must(Capture::open(path, options));
  }
  static std::string refusal(const std::string& path, const CaptureOptions& options = {}) {
    return error_of(Capture::open(path, options));
  }

  static std::string chunk(const std::string& name, const std::string& content,
                           std::optional<std::uint32_t> size = {}) {
    return name + bytes_of(size.value_or(content.size())) + content + std::string(content.size() % 2, '\0');
  }
  static std::string format_chunk(std::uint16_t tag, std::uint16_t channels, std::uint16_t bits) {
    const auto frame = static_cast<std::uint16_t>(channels * bits / 8);
    return chunk("fmt ", bytes_of(tag, channels, 48000, 48000 * frame, frame, bits));
  }
  std::string wav(const std::string& chunks, const std::string& name = "a.wav", const std::string& kind = "RIFF") {
    return folder.write(name, chunk(kind, "WAVE" + chunks));
  }

  TemporaryDirectory folder;
};

TEST_F(CapturesTest, EveryHeaderIsSkippedByAReadAcrossCaptures) {
  const Capture capture =
      open(pair("##abc###defg!!", R"("core:trailing_bytes": 2)",
                R"({"core:sample_start": 0, "core:header_bytes": 2}, {"core:sample_start": 3, "core:header_bytes": 3},
                                       {"core:sample_start": 9223372036854775807})"));
  EXPECT_EQ(letters(capture), "abcdefg");
  EXPECT_EQ(letters(capture, 2), "cdefg");
  EXPECT_EQ(capture.info().segments.size(), 2);
}

TEST_F(CapturesTest, TheOffsetIsTakenFromIndicesWithoutRounding) {
  for (const std::string start : {"9007199254740993", "0"}) {
    const Capture capture =
        open(pair("abcdef", R"("core:offset": 9007199254740993)", R"({"core:sample_start": )" + start + "}",
                  R"({"core:sample_start": 9007199254740996, "core:sample_count": 2})"));
    EXPECT_EQ(letters(capture), "abcdef");
    EXPECT_EQ(capture.info().annotations.at(0).samples, (SampleRange{3, 2}));
  }
}

TEST_F(CapturesTest, AllDatatypesReadAlikeWholeAndInParts) {
  const std::vector<std::pair<std::string, std::array<std::string, 2>>> halves{
      {"f32", {bytes_of(0.5F), bytes_of(-0.25F)}},
      {"f64", {bytes_of(0.5), bytes_of(-0.25)}},
      {"i32", {bytes_of(1 << 30), bytes_of(-(1 << 29))}},
      {"u32", {bytes_of(3U << 30), bytes_of(3U << 29)}},
      {"i16", {bytes_of(std::int16_t{16384}), bytes_of(std::int16_t{-8192})}},
      {"u16", {bytes_of(std::uint16_t{49152}), bytes_of(std::uint16_t{24576})}},
      {"i8", {"\x40", "\xE0"}},
      {"u8", {"\xC0", "\x60"}}};
  int types = 0;
  for (auto [component, stored] : halves) {
    for (const std::string& order :
         stored[0].size() == 1 ? std::vector<std::string>{""} : std::vector<std::string>{"_le", "_be"}) {
      for (std::string& value : stored) value = order == "_be" ? std::string{value.rbegin(), value.rend()} : value;
      for (const char kind : {'c', 'r'}) {
        const std::string name = fmt::format("{}{}{}", kind, component, order);
        const Capture capture =
            open(pair(stored[0] + stored[1] + stored[1] + stored[0], fmt::format(R"("core:datatype": "{}")", name)));
        const Values expected = kind == 'c' ? Values{{0.5, -0.25}, {-0.25, 0.5}} : Values{0.5, -0.25, -0.25, 0.5};
        EXPECT_EQ(values_of(capture), expected) << name;
        Values second(1);
        must(capture.read(1, second));
        EXPECT_EQ(second[0], expected[1]) << name;
        ++types;
      }
    }
  }
  EXPECT_EQ(types, 28);
  EXPECT_THAT(refusal(pair("ab", R"("core:datatype": "cf16_le")")), HasSubstr("cf16_le"));
}

TEST_F(CapturesTest, OnlySigmfSuffixesAreTakenOffAName) {
  pair("abc", "", "", "", "pass.433.92.v2");
  for (const char* suffix : {".sigmf-meta", ".sigmf-data", ""})
    EXPECT_EQ(letters(open(folder.path("pass.433.92.v2") + suffix)), "abc");
}

TEST_F(CapturesTest, EachCaptureHasItsOwnTuningAndEndsAnOpenAnnotation) {
  const CaptureInfo info =
      open(pair("abcdefgh", "", R"({"core:sample_start": 0, "core:frequency": 1e8, "core:global_index": 0},
      {"core:sample_start": 4, "core:frequency": 2e8, "core:global_index": 14}, {"core:sample_start": 6})",
                R"({"core:sample_start": 1})"))
          .info();
  EXPECT_EQ(info.segment_at(3).center_hz, 1e8);
  EXPECT_EQ(info.segment_at(4).center_hz, 2e8);
  EXPECT_EQ(info.segment_at(4).lost_before, 10);
  EXPECT_EQ(info.segment_at(7).center_hz, std::nullopt);
  EXPECT_EQ(info.annotations.at(0).samples, (SampleRange{1, 3}));
  EXPECT_EQ(info.sample_rate_hz, std::nullopt);
}

TEST_F(CapturesTest, TheHashIsCheckedOnlyOnRequest) {
  const std::string of_abc = R"("core:sha512": "DDAF35A193617ABACC417349AE20413112E6FA4E89A97EA20A9EEEE64B55D39A)"
                             R"(2192992A274FC1A836BA3C23A3FEEBBD454D4423643CE80E2A9AC94FA54CA49F")";
  EXPECT_EQ(letters(open(pair("abc", of_abc), {.verify_hash = true})), "abc");
  EXPECT_EQ(letters(open(pair("abd", of_abc))), "abd");
  EXPECT_THAT(refusal(pair("abd", of_abc), {.verify_hash = true}), HasSubstr("SHA-512"));
}

TEST_F(CapturesTest, ChannelsAreInterleavedBySample) {
  const std::string path = pair("aAbBcCd", R"("core:num_channels": 2)");
  EXPECT_EQ(letters(open(path, {.channel = 1})), "ABC");
  EXPECT_THAT(warnings_of(open(path)), HasSubstr("ends within a sample"));
  EXPECT_THAT(refusal(path, {.channel = 2}), HasSubstr("no channel 2"));
}

TEST_F(CapturesTest, MetadataThatCannotBeFollowedIsRefusedByName) {
  for (const auto& [global, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("core:dataset": "../r.sigmf-data")", "bare file name"},
           {R"("core:metadata_only": true)", "metadata only"},
           {R"("core:extensions": [{"name": "scrambler", "optional": false}])", "scrambler"},
           {R"("core:sample_rate": -1)", "core:sample_rate"},
           {R"("core:num_channels": 0)", "core:num_channels"},
           {R"("core:trailing_bytes": 99)", "no samples"}}) {
    EXPECT_THAT(refusal(pair("abc", global)), HasSubstr(cause));
  }
  EXPECT_THAT(refusal(folder.write("cut.sigmf-meta", R"({"global": {)")), HasSubstr("cut off"));
}

TEST_F(CapturesTest, ACollectionNamesItsRecordingsInEitherForm) {
  pair("abc", "", "", "", "one");
  pair("xyz", "", "", "", "two");
  const std::string path =
      folder.write("all.sigmf-collection", R"({"collection": {"core:streams": [{"name": "one"}, ["two", "00"]]}})");
  EXPECT_EQ(letters(open(path)), "abc");
  EXPECT_THAT(warnings_of(open(path)), HasSubstr("2 recordings"));
  EXPECT_EQ(letters(open(path, {.recording = "two"})), "xyz");
  EXPECT_THAT(warnings_of(open(path, {.recording = "two"})), HasSubstr("SHA-512"));
  EXPECT_THAT(refusal(path, {.recording = "three"}), HasSubstr("three"));
}

TEST_F(CapturesTest, ARootHoldsEveryFileThatIsOpened) {
  const TemporaryDirectory root;
  const CaptureOptions confined{.root = root.path()};
  const std::string outside = pair("abc", "");
  root.write("in.cu8", "\x80\x80");
  EXPECT_EQ(open("in.cu8", confined).info().samples, 1);
  root.write("linked.sigmf-meta", contents_of(outside));
  ASSERT_EQ(symlink(folder.path("r.sigmf-data").c_str(), root.path("linked.sigmf-data").c_str()), 0);
  const std::string up = "../" + std::string{file_name_of(real_path(folder.path()))} + "/r";
  root.write("c.sigmf-collection", R"({"collection": {"core:streams": [{"name": ")" + up + R"("}]}})");
  for (const std::string& path :
       {outside, up, std::string{"linked.sigmf-meta"}, std::string{"c.sigmf-collection"}, std::string{"-"}})
    EXPECT_THAT(refusal(path, confined), HasSubstr("outside the root")) << path;
  EXPECT_EQ(letters(open(root.path("c.sigmf-collection"))), "abc");
}

TEST_F(CapturesTest, AWavWhoseSizeIsWrongIsReadToItsEnd) {
  for (const std::uint32_t size : {0U, 2U, 1000U, UINT32_MAX}) {
    const Capture capture = open(wav(format_chunk(1, 1, 8) + chunk("data", std::string(12, '\x90'), size)));
    EXPECT_EQ(capture.info().samples, 12) << size;
    EXPECT_THAT(warnings_of(capture), HasSubstr("claims"));
  }
}

TEST_F(CapturesTest, AWavPastFourGibibytesIsReadToItsEnd) {
  const std::string path = wav(format_chunk(1, 2, 16) + chunk("data", "", 4000));
  ASSERT_EQ(truncate(path.c_str(), 44 + 4000 + (std::int64_t{1} << 32)), 0);
  EXPECT_EQ(open(path).info().samples, 1000 + (1 << 30));
}

TEST_F(CapturesTest, ChunksAroundTheDataAreWalkedPast) {
  const std::string receiver =
      bytes_of(std::array<std::uint16_t, 16>{2024, 2, 4, 29, 23, 59, 58, 7}, 7'255'000U) + std::string(128, '\0');
  const std::string chunks = chunk("ds64", bytes_of(std::int64_t{0}, std::int64_t{4}, std::int64_t{2}, 0)) +
                             chunk("JUNK", "odd") + format_chunk(1, 2, 8) + chunk("auxi", receiver) +
                             chunk("data", "\xC0\x60\x80\x40", UINT32_MAX) + chunk("LIST", "more");
  const Capture capture = open(wav(chunks, "a.wav", "RF64"));
  EXPECT_EQ(values_of(capture), (Values{{0.5, -0.25}, {0, -0.5}}));
  EXPECT_EQ(capture.info().segments[0].center_hz, 7'255'000);
  EXPECT_EQ(capture.info().segments[0].started, "2024-02-29T23:59:58.007");
  EXPECT_EQ(warnings_of(capture), "");
  const std::string xml = chunk("auxi", R"(<?xml version="1.0"?><Definition RadioCenterFreq="96500000"/>)");
  EXPECT_EQ(open(wav(format_chunk(1, 2, 8) + xml + chunk("data", "ab"))).info().segments[0].center_hz, 96.5e6);
}

TEST_F(CapturesTest, StereoIsIqUnlessItIsSaidOrSeenToBeAudio) {
  const std::string shorts = chunk("data", bytes_of(std::int16_t{16384}, std::int16_t{-8192}));
  const std::string extensible =
      chunk("fmt ", format_chunk(0xFFFE, 2, 24).substr(8) + bytes_of(22, 3, std::int64_t{1}, std::int64_t{0}));
  for (const std::string& chunks :
       {format_chunk(1, 2, 16) + shorts, format_chunk(3, 2, 32) + chunk("data", bytes_of(0.5F, -0.25F)),
        extensible + chunk("data", {"\0\0\x40\0\0\xE0", 6})}) {
    EXPECT_EQ(values_of(open(wav(chunks))), (Values{{0.5, -0.25}}));
  }
  EXPECT_EQ(values_of(open(wav(format_chunk(1, 2, 16) + shorts), {.channel = 1})), Values{-0.25});
  EXPECT_TRUE(open(wav(format_chunk(1, 2, 16) + shorts, "HDSDR_20180225_174354Z_7255kHz_AF.wav")).info().is_real());
  EXPECT_TRUE(open(wav(format_chunk(1, 2, 8) + chunk("data", "aabbcc"))).info().is_real());
  EXPECT_THAT(refusal(wav(format_chunk(7, 1, 8) + shorts)), HasSubstr("neither PCM nor float"));
}

TEST_F(CapturesTest, BlueIsReadInItsOwnByteOrderWithItsKeywords) {
  std::string file(1024, '\0');
  const auto put = [&](std::size_t at, const std::string& bytes) { file.replace(at, bytes.size(), bytes); };
  put(0, "BLUEEEEIIEEE");
  put(24, bytes_of(2, 24, 512.0, 4.0, 1000) + "CI");
  put(56, bytes_of(631'152'001.5));
  put(264, bytes_of(1e-6));
  put(512, {"\x40\0\xE0\0", 4});
  file += bytes_of(24, std::int16_t{16}, std::int8_t{7}, 'D', 1.09e9) + "RF_FREQ" + '\0';
  const Capture capture = open(folder.write("a.tmp", file));
  EXPECT_EQ(values_of(capture), (Values{{0.5, -0.25}}));
  EXPECT_EQ(capture.info().sample_rate_hz, 1e6);
  EXPECT_EQ(capture.info().segments[0].center_hz, 1.09e9);
  EXPECT_EQ(capture.info().segments[0].started, "1970-01-01T00:00:01.500000Z");
}

TEST_F(CapturesTest, TheZeroOfUnsignedSamplesCanBeChosen) {
  const std::string path = folder.write("a.cu8", "\x7F\x80");
  EXPECT_EQ(values_of(open(path)), (Values{{-1.0F / 128, 0}}));
  EXPECT_EQ(values_of(open(path, {.zero = 127.5})), (Values{{-0.5F / 128, 0.5F / 128}}));
}

TEST(CaptureNames, SayWhatTheirRecordersPutInThem) {
  const auto facts = [](const char* name) {
    const NameFacts found = facts_in_name(name);
    return fmt::format("{} {:.0f} {:.0f}", found.sample_type ? found.sample_type->name() : "?",
                       found.center_hz.value_or(0), found.sample_rate_hz.value_or(0));
  };
  EXPECT_EQ(facts("915M/g001_433.92M_250k.cu8"), "cu8 433920000 250000");
  EXPECT_EQ(facts("x-1.09GHz-2.4MSPS.CS16.gz"), "ci16_le 1090000000 2400000");
  EXPECT_EQ(facts("rtlsdr_868.950M_1M6_samples2.cu8"), "cu8 868950000 0");
  EXPECT_EQ(facts("dot11n_19.5mbps.dat"), "? 0 0");
  EXPECT_EQ(facts("gqrx_20240131_120000_145800000_1800000_fc.raw"), "cf32_le 145800000 1800000");
  EXPECT_EQ(facts("name-f2.411200e+09-s5.000000e+06-t20160807180210.cfile"), "cf32_le 2411200000 5000000");
  EXPECT_EQ(facts("SDRSharp_20170125_095238Z_96500000Hz_IQ.wav"), "? 96500000 0");
  EXPECT_EQ(facts("a.complex16s"), "ci8 0 0");
  EXPECT_EQ(facts("a.complex32u"), "cu16_le 0 0");
  EXPECT_EQ(facts_in_name("SDRSharp_20170125_095238Z_96500000Hz_IQ.wav").started, "2017-01-25T09:52:38Z");
}

TEST_F(CapturesTest, WhatIsNotSamplesIsSaidToBeSo) {
  EXPECT_THAT(warnings_of(open(folder.write("page.cu8", "<!DOCTYPE html>\n<html lang=\"en\">\n<p>Größe</p>\n"))),
              HasSubstr("text"));
  EXPECT_THAT(warnings_of(open(folder.write("quiet.cu8", "\x7E\x7F\x80\x81"))), Not(HasSubstr("text")));
  EXPECT_THAT(refusal(folder.write("empty.cu8", "")), HasSubstr("empty"));
  EXPECT_THAT(Capture::open(folder.write("a.bin", "\x7E\x7F\x80\x81")).error().fix, HasSubstr("look like cu8"));
  Values values(2);
  EXPECT_THAT(error_of(open(folder.write("a.cf32", bytes_of(0.0F, 0.0F, 0.0F, NAN))).read(0, values)),
              HasSubstr("sample 1 is NaN"));
}

TEST(CaptureRanges, AreInSamplesOrInTime) {
  CaptureInfo info{.samples = 5000};
  EXPECT_EQ(must(select_samples(info, "1k", "2e3")), (SampleRange{1000, 2000}));
  EXPECT_EQ(must(select_samples(info, "4000", "1M")), (SampleRange{4000, 1000}));
  EXPECT_THAT(error_of(select_samples(info, "1s", "")), HasSubstr("sample rate is unknown"));
  EXPECT_THAT(error_of(select_samples(info, "5000", "")), HasSubstr("past the end"));
  for (const char* wrong : {"1.5", "-3", "soon"}) EXPECT_FALSE(select_samples(info, wrong, "")) << wrong;
  info.sample_rate_hz = 2000;
  EXPECT_EQ(must(select_samples(info, "1.5s", "20ms")), (SampleRange{3000, 40}));
  EXPECT_EQ(must(parse_frequency("433.92 MHz")), 433.92e6);
}

TEST_F(CapturesTest, AnnotatingKeepsAllThatWasThereAndAddsEachOnce) {
  const std::string path =
      pair("abcdefgh", R"("core:offset": 100, "x:serial": 18446744073709551615, "x:gain": [1.50, null])", "",
           R"({"core:sample_start": 105, "core:label": "mine", "x:note": "é\n"})");
  const std::vector<NewAnnotation> found{{.core = {.samples = {2, 3}, .label = "fsk"}, .measures = {{"snr_db", 12.5}}}};
  const std::string json = must(annotated_metadata(open(path), path, found)).json;
  for (const char* kept : {"18446744073709551615", "1.50", "null", R"("x:note": "é\u000a")",
                           R"("core:sample_start": 102)", R"("name": "warpglass")"})
    EXPECT_THAT(json, HasSubstr(kept));
  folder.write("r.sigmf-meta", json);
  const auto annotations = open(path).info().annotations;
  EXPECT_THAT((std::vector{annotations.at(0).label, annotations.at(1).label}), ElementsAre("fsk", "mine"));
  EXPECT_EQ(must(annotated_metadata(open(path), path, found)).json, json);
}

TEST_F(CapturesTest, AnotherFormatGetsMetadataBesideItButNotOverAnothers) {
  const Capture audio = open(wav(format_chunk(1, 1, 8) + chunk("data", "abcd") + chunk("LIST", "more")));
  const std::string path = must(metadata_path_of(audio));
  folder.write("a.sigmf-meta", must(annotated_metadata(audio, path, {})).json);
  EXPECT_EQ(letters(open(path)), "abcd");
  EXPECT_EQ(open(path).info().sample_rate_hz, 48000);
  EXPECT_THAT(error_of(annotated_metadata(audio, pair("xyz", ""), {})), HasSubstr("does not describe these samples"));
}

TEST_F(CapturesTest, OtherProgramsFilesHoldWhatTheyAreKnownTo) {
  SKIP_WITHOUT_TEST_DATA();
  const std::string logo = data_path("public/radio/sigmf/sigmf_logo.sigmf-meta");
  const Capture left = open(logo, {.channel = 0, .verify_hash = true});
  EXPECT_EQ(left.info().samples, 288'000);
  EXPECT_EQ(left.info().annotations.size(), 3);
  EXPECT_EQ(values_of(left)[1], 2.0F / 32768);
  const Values pulse = values_of(open(data_path("public/radio/sigplot/pulse_cx.tmp")));
  ASSERT_EQ(pulse.size(), 200);
  EXPECT_EQ(pulse[100], (std::complex<float>{1, 1}));
  EXPECT_EQ(open(data_path("public/radio/sigplot/sin.tmp")).info().samples, 4096);
}

}  // namespace
}  // namespace warpglass::test

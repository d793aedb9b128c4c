#include <filesystem>

#include "base/api_calls.hpp"
#include "base/copy_kind.hpp"
#include "base/csv.hpp"
#include "base/cupti_search.hpp"
#include "base/decimal.hpp"
#include "base/demangle.hpp"
#include "base/json_writer.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_clock.hpp"
#include "support/environment.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Decimal, KeepsNanosecondsThatADoubleWouldLose) {
  EXPECT_EQ(parse_scaled("1695835572943623.001", 3), 1695835572943623001);
  EXPECT_EQ(exact_microseconds(Duration{1695835572943623001}), "1695835572943623.001");
  EXPECT_EQ(exact_microseconds(-500ns), "-0.5");
  EXPECT_EQ(exact_microseconds(100us), "100");
}

TEST(Decimal, ReadsEverySpellingOfANumber) {
  EXPECT_EQ(parse_scaled("1.5e+3", 3), 1'500'000);
  EXPECT_EQ(parse_scaled("25E-3", 3), 25);
  EXPECT_EQ(parse_scaled("-0.0006", 3), -1);
  EXPECT_EQ(parse_scaled("0.00004", 3), 0);
  EXPECT_EQ(parse_integer("7.0"), 7);
  for (const char* bad : {"", "-", "1x", "1e", "NaN", "9223372036854775808", "1e99999"}) {
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(round_to_digits(98.69123, 4), 98.69);
}

TEST(Text, RepairsInvalidUtf8) {
  EXPECT_TRUE(is_valid_utf8("µs \xF0\x9F\x9A\x80"));
  for (const char* bad : {"\xF8", "\xC0\xAF", "\xED\xA0\x80", "\xE2\x82", "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(is_valid_utf8(bad));
  }
  EXPECT_EQ(repaired_utf8("a\xFFz"), "a\uFFFDz");
}

TEST(Text, CannotSteerATerminal) { EXPECT_EQ(printable("a\x1b[2J\n\xC2\x9B"), R"(a\x1b[2J\x0a\x9b)"); }

TEST(Text, IsShortenedBetweenCharacters) {
  EXPECT_EQ(shortened("ääääääää", 5), "ää...");
  EXPECT_EQ(shortened("ääääää", 6), "ääääää");
}

TEST(Text, StaysOneWordInAShell) {
  const std::vector<std::string> words{"echo", "it's $HOME", ""};
  EXPECT_EQ(shell_command(words), R"(echo 'it'\''s $HOME' '')");
}

TEST(Text, StaysTextInASpreadsheet) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(" @x"), "' @x");
  EXPECT_EQ(csv_text("f<1, \"2\">"), R"("f<1, ""2"">")");
}

TEST(Units, SuitTheSize) {
  EXPECT_EQ(format_duration(950ns), "950 ns");
  EXPECT_EQ(format_duration(999'900ns), "1.00 ms");
  EXPECT_EQ(format_duration(24'600ms), "24.6 s");
  EXPECT_EQ(format_duration(119s), "119 s");
  EXPECT_EQ(format_duration(150s), "2.50 min");
  EXPECT_EQ(format_duration(-15min), "-15 min");
  EXPECT_EQ(format_duration(24h), "24 h");
  EXPECT_EQ(format_bytes(3LL << 29), "1.50 GiB");
  EXPECT_EQ(format_si(55.2e9, "B/s"), "55.2 GB/s");
  EXPECT_EQ(format_count(-182'440), "-182,440");
}

TEST(JsonWriter, EscapesAndNests) {
  std::string out;
  JsonWriter json{out};
  json.object([&] {
    json.field("name", "a\"\\\x01\xFF");
    json.field("nan", std::numeric_limits<double>::quiet_NaN());
    json.array("empty", [] {});
    json.array("values", [&] {
      json.value(1500ns);
      json.value(std::optional<int>{});
    });
  });
  EXPECT_EQ(out, "{\"name\":\"a\\\"\\\\\\u0001\uFFFD\",\"nan\":null,\"empty\":[],\"values\":[1.5,null]}");
}

TEST(WallClockBridge, ConvertsStampsFromBothSidesOfAJump) {
  for (const Duration jump : {Duration{1h}, Duration{-1h}}) {
    WallClockBridge bridge{{Time{10s}, WallTime{9000s}}};
    EXPECT_FALSE(bridge.observe({Time{11s}, WallTime{9001s + 3us}}));
    EXPECT_TRUE(bridge.observe({Time{12s}, WallTime{9002s + jump}}));
    EXPECT_FALSE(bridge.observe({Time{13s}, WallTime{9003s + jump}}));
    EXPECT_EQ(bridge.to_time(WallTime{9000s + 500ms}), Time{10s + 500ms});
    EXPECT_EQ(bridge.to_time(WallTime{9002s + 500ms + jump}), Time{12s + 500ms});
  }
}

TEST(ApiCalls, AreKnownByName) {
  EXPECT_EQ(without_call_suffixes("cudaLaunchKernel_ptsz_v7000"), "cudaLaunchKernel");
  EXPECT_EQ(role_of_call("cuLaunchCooperativeKernel_ptsz"), CallRole::launch);
  EXPECT_EQ(role_of_call("hipGraphLaunch"), CallRole::graph_launch);
  EXPECT_EQ(role_of_call("clFinish"), CallRole::wait);
  EXPECT_EQ(role_of_call("cuLibraryLoadData"), CallRole::load);
  for (const char* chatter : {"cudaGetDevice", "cudaEventQuery", "cuModuleGetLoadingMode", "cudaStreamIsCapturing"}) {
    EXPECT_EQ(role_of_call(chatter), CallRole::other) << chatter;
  }
}

TEST(CopyKind, SurvivesItsName) {
  const CopyKind upload{CopyDirection::host_to_device, CopyEnd::pageable, CopyEnd::device};
  EXPECT_EQ(copy_name(upload), "Memcpy HtoD (Pageable -> Device)");
  EXPECT_EQ(copy_kind_of(copy_name(upload)), upload);
  EXPECT_EQ(copy_kind_of("CopyDeviceToHost").direction, CopyDirection::device_to_host);
}

TEST(OutputFile, LeavesTheOldFileUntilPublished) {
  const TemporaryDirectory directory;
  const std::string path = directory.write("out", "old");
  {
    const OutputFile abandoned = must(OutputFile::create(path));
    must(write_all(abandoned.descriptor(), "half"));
  }
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_THAT(list_directory(directory.path()), testing::ElementsAre("out"));

  OutputFile file = must(OutputFile::create(path));
  must(write_all(file.descriptor(), "new"));
  must(file.publish());
  EXPECT_EQ(contents_of(path), "new");
}

TEST(WallClockBridge, KeepsAStampJustAfterTheLatestObservationOutOfAnEarlierEra) {
  WallClockBridge bridge{{Time{10h}, WallTime{100h}}};
  EXPECT_TRUE(bridge.observe({Time{10h + 1s}, WallTime{99h + 1s}}));
  EXPECT_EQ(bridge.to_time(WallTime{99h + 1001ms}), Time{10h + 1001ms});
  EXPECT_EQ(bridge.to_time(WallTime{100h + 500ms}), Time{10h + 500ms});
}

TEST(OutputFile, KeepsAPrivateFilePrivate) {
  const TemporaryDirectory directory;
  const std::string path = directory.write("out", "old");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  must(must(OutputFile::create(path)).publish());
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
}

TEST(CuptiSearch, LooksInThePythonEnvironment) {
  const TemporaryDirectory environment;
  const std::string wheel = environment.write("lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12", "");
  const ScopedVariable active{"VIRTUAL_ENV", directory_of(environment.path())};
  EXPECT_THAT(cupti_candidates(12), testing::Contains(wheel));
}

TEST(CuptiSearch, SaysHowToGetOne) {
  const ScopedVariable named{kCuptiVariable, "/nowhere/libcupti.so"};
  const auto library = load_cupti(12080);
  EXPECT_THAT(error_of(library), HasSubstr("/nowhere/libcupti.so"));
  EXPECT_THAT(library.error().fix, HasSubstr("pip install nvidia-cuda-cupti-cu12"));
}

TEST(Demangling, TakesSymbolsOfAnyLengthAndLeavesOtherNames) {
  EXPECT_EQ(demangled("_Z5scaleIfEvPT_"), "void scale<float>(float*)");
  EXPECT_EQ(demangled("_Z3000" + std::string(3000, 'k') + "i"), std::string(3000, 'k') + "(int)");
  EXPECT_EQ(demangled("f"), "f");
  EXPECT_EQ(demangled("_Zap"), "_Zap");

  // Each parameter holds the one before it twice.
  std::string endless = "_Z1f1pIiiE";
  for (const char previous : std::string_view{"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"})
    endless += std::string("S_IS") + previous + "_S" + previous + "_E";
  EXPECT_TRUE(demangled(endless.substr(0, 30)).starts_with("f(p<int, int>, p<p<int, int>, p<int, int> >"));
  EXPECT_EQ(demangled(endless), endless);
}

TEST(Units, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(must(parse_duration("1.5")), std::chrono::milliseconds{1500});
  EXPECT_EQ(must(parse_duration("5m")), std::chrono::minutes{5});
  EXPECT_EQ(must(parse_size("2 GB")), 2'000'000'000);
  EXPECT_EQ(must(parse_size("32MiB")), 32 << 20);
  for (const char* bad : {"", "-1s", "s", "5 parsecs", "1.2.3", "99999999999h"})
    EXPECT_FALSE(parse_duration(bad)) << bad;
}

}  // namespace
}  // namespace warpglass::test

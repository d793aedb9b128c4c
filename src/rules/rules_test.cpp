#include <cmath>
#include <map>

#include "rules/rule.hpp"
#include "support/environment.hpp"

namespace warpglass::rules {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using test::must;
using testing::HasSubstr;

constexpr std::array kStates{"healthy", "critical"};
constexpr auto kVocabulary = std::to_array<Field>({{"temperature_celsius", "C"},
                                                   {"power_watts", "W"},
                                                   {"power_limit_watts", "W"},
                                                   {"sm_clock_mhz", "MHz"},
                                                   {"memory_used_bytes", "B"},
                                                   {"traffic", "B/s"},
                                                   {"busy_pct", "%"},
                                                   {"duration", "s"},
                                                   {"fan_rpm", "rpm"},
                                                   {"loss"},
                                                   {"kernel", "", true},
                                                   {"status", "", true, kStates}});

Truth truth(std::string_view text) {
  const std::map<std::string_view, Value> known{{"temperature_celsius", 86.0},
                                                {"power_watts", 650.0},
                                                {"power_limit_watts", 700.0},
                                                {"sm_clock_mhz", 1980.0},
                                                {"memory_used_bytes", 0x1p30},
                                                {"traffic", 2e9},
                                                {"busy_pct", 0.0},
                                                {"duration", 0.005},
                                                {"loss", std::nan("")},
                                                {"kernel", "sgemm<\"a\">"},
                                                {"status", "healthy"}};
  return must(parse_rule(text, kVocabulary)).truth([&](std::size_t field) {
    const auto found = known.find(kVocabulary[field].name);
    return found == known.end() ? Value{} : found->second;
  });
}

std::string complaint(std::string_view text) {
  const auto rule = parse_rule(text, kVocabulary);
  return rule ? "(no error)" : rule.error().message + " | " + rule.error().fix;
}

TEST(Rules, CompareNumbersInAnyUnitThatFits) {
  for (const char* text :
       {"temperature_celsius > 85", "temperature_celsius>=86C", "temperature_celsius == 86 °C", "power_watts < 0.7kW",
        "power_watts < power_limit_watts", "sm_clock_mhz == 1.98GHz", "memory_used_bytes == 1GiB", "traffic > 1.5GB/s",
        "memory_used_bytes > 1e9", "busy_pct <= 0%", "duration == 5ms", "busy_pct > -1", "busy_pct != 1e-3",
        "power_watts == 6.5e+2"})
    EXPECT_EQ(truth(text), Truth::yes) << text;
  for (const char* text : {"temperature_celsius > 86", "memory_used_bytes == 1GB", "duration > 5ms", "busy_pct < 0"})
    EXPECT_EQ(truth(text), Truth::no) << text;
}

TEST(Rules, RefuseANumberThatItsUnitMakesInfinite) {
  EXPECT_THAT(complaint("power_watts < 1e308kW"), HasSubstr("too large"));
}

TEST(Rules, CompareText) {
  EXPECT_EQ(truth(R"(kernel ~ "gemm" and kernel !~ 'conv' and kernel == "sgemm<\"a\">")"), Truth::yes);
  EXPECT_EQ(truth("status != 'healthy' or kernel ~ 'GEMM'"), Truth::no);
}

TEST(Rules, BindNotBeforeAndBeforeOr) {
  EXPECT_EQ(truth("busy_pct == 0 or busy_pct == 1 and busy_pct == 2"), Truth::yes);
  EXPECT_EQ(truth("(busy_pct == 0 or busy_pct == 1) AND busy_pct == 2"), Truth::no);
  EXPECT_EQ(truth("not busy_pct == 0 or busy_pct == 0"), Truth::yes);
  EXPECT_EQ(truth("not (busy_pct == 1 or busy_pct == 0)"), Truth::no);
}

TEST(Rules, NeverTakeAnAbsentReadingForZero) {
  for (const char* text : {"fan_rpm < 100", "fan_rpm == 0", "fan_rpm != 0", "not fan_rpm > 100", "loss != 1",
                           "fan_rpm < 1 and busy_pct == 0", "fan_rpm < 1 or busy_pct == 1"})
    EXPECT_EQ(truth(text), Truth::unknown) << text;
  EXPECT_EQ(truth("fan_rpm < 1 or busy_pct == 0"), Truth::yes);
  EXPECT_EQ(truth("fan_rpm < 1 and busy_pct == 1"), Truth::no);
}

TEST(Rules, ErrorsPointAtThePlaceAndSuggestAFix) {
  EXPECT_EQ(complaint("busy_pct > 1 and temprature > 85"),
            "column 18: unknown name 'temprature': busy_pct > 1 and >>>temprature > 85"
            " | did you mean temperature_celsius?");
  const std::map<std::string, std::string> cases{{"", "column 1: expected a name"},
                                                 {"power > 1", "did you mean power_watts?"},
                                                 {"zzzzzz > 1", "use one of temperature_celsius, "},
                                                 {"busy_pct = 1", "write '=='"},
                                                 {"busy_pct > 1 && loss > 1", "write 'and'"},
                                                 {"busy_pct > 1.2.3", "column 12: expected a number"},
                                                 {"busy_pct > 1e999", "expected a number"},
                                                 {"busy_pct ~ 'a'", "expected <, <="},
                                                 {"temperature_celsius > 85F", "'F' is not a unit of"},
                                                 {"power_watts > busy_pct", "not in the unit of power_watts"},
                                                 {"kernel == gemm", "expected text in quotes"},
                                                 {"kernel == 'gemm", "never closed"},
                                                 {"status == 'critcal'", "did you mean critical?"},
                                                 {"(busy_pct > 1 for 3s)", "put 'for' last"},
                                                 {"busy_pct > 1 for", "expected a length of time"},
                                                 {"busy_pct > 1 for -1s", "from 0 to 7 days"},
                                                 {"busy_pct > 1 for 1e300h", "from 0 to 7 days"},
                                                 {std::string(33, '(') + "loss > 1", "nested more than 32 deep"},
                                                 {std::string(1001, ' '), "1000 bytes at most"}};
  for (const auto& [text, expected] : cases) EXPECT_THAT(complaint(text), HasSubstr(expected)) << text;
  EXPECT_THAT(complaint("\x1b[2J\xff > 1"), testing::Not(HasSubstr("\x1b")));
}

TEST(Rules, EveryCutOfARuleIsParsedOrRefusedWithItsColumn) {
  const std::string_view whole = R"(not (kernel ~ "a\"b" or duration >= -1.5e-3 ms) and busy_pct < 5% for 2m)";
  EXPECT_EQ(must(parse_rule(whole, kVocabulary)).hold, 2min);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const std::string_view cut : {whole.substr(0, at), whole.substr(at)})
      EXPECT_THAT(error_of(parse_rule(cut, kVocabulary)), testing::AnyOf("(no error)", testing::StartsWith("column")));
  }
}

TEST(Trigger, FiresOnceItHasHeldAndAgainOnlyAfterBeingFalse) {
  Trigger trigger{2s};
  std::string fired;
  Time time;
  for (const char state : std::string_view{"yynyy?yyyy?yyynyyy"}) {
    const Truth truth = state == 'y' ? Truth::yes : state == 'n' ? Truth::no : Truth::unknown;
    fired += trigger.fires(time += 1s, truth) ? '!' : '.';
  }
  EXPECT_EQ(fired, "........!........!");
}

}  // namespace
}  // namespace warpglass::rules

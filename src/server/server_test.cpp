#include "base/text.hpp"
#include "server/watch_routes.hpp"
#include "support/environment.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kHostile = "<b>\"a\\b\"\n\x1b[2J\xff";

class Routing : public testing::Test {
 protected:
  Routing() {
    DeviceSnapshot gpu{{.vendor = Vendor::nvidia, .uuid = "GPU-0", .name = std::string(kHostile)}, DeviceState::active};
    gpu.readings[Sensor::busy] = Measurement{57};
    gpu.readings[Sensor::tensor_active] = Measurement{25};
    gpu.readings[Sensor::sm_clock] = Measurement{1980};
    gpu.readings[Sensor::energy] = Measurement{1.5};
    gpu.readings[Sensor::memory_used] = Measurement{0x1p30};
    gpu.readings[Sensor::fan_speed] = Absent::unsupported;
    for (int pid = 1; pid <= 100; ++pid)
      gpu.processes.push_back(
          {.pid = pid, .user = std::string(kHostile), .command = "app --key SECRET", .memory_bytes = 1});
    watch.observe({time}, {time, {gpu}});
  }

  net::Response get(std::string target, net::Headers headers = {}) {
    headers.emplace_back("host", "localhost:1234");
    SiteContent content;
    WatchRoutes{.has_dcgm_names = true, .clock = [this] { return time; }}.add(watch, content);
    return Routes{access, content}.answer({method, std::move(target), std::move(headers)});
  }

  Time time = time_at(1'000'000'000);
  Watch watch{{.overhead_pct = std::nullopt}, [](std::string_view, const Error&) {}};
  net::Access access{.token = "sesame", .cookie = "pass"};
  std::string method = "GET";
};

TEST_F(Routing, MetricsAreInBaseUnitsAndLeaveOutWhatIsAbsent) {
  const std::string text = get("/metrics").body;
  const std::string labels = R"({device="0",uuid="GPU-0",kind="gpu"} )";
  EXPECT_THAT(text, HasSubstr("\nwarpglass_busy_ratio" + labels + "0.57\n"));
  EXPECT_THAT(text, HasSubstr("\nwarpglass_sm_clock_hertz" + labels + "1980000000\n"));
  EXPECT_THAT(text, HasSubstr("counter\nwarpglass_energy_joules_total" + labels + "1.5\n"));
  EXPECT_THAT(text, Not(HasSubstr("fan_rpm")));
  EXPECT_THAT(text, Not(HasSubstr("SECRET")));
  EXPECT_THAT(text, testing::AllOf(HasSubstr("pid=\"32\""), Not(HasSubstr("pid=\"33\""))));
}

TEST_F(Routing, DcgmNamesHaveDcgmUnits) {
  const std::string text = get("/metrics").body;
  for (const char* line : {"DEV_GPU_UTIL[^\n]*\\} 57\n", "DEV_FB_USED[^\n]*\\} 1024\n", "TENSOR_ACTIVE[^\n]*\\} 0.25\n",
                           "ENERGY_CONSUMPTION[^\n]*\\} 1500\n"})
    EXPECT_THAT(text, testing::ContainsRegex(line));
}

TEST_F(Routing, NamesStayText) {
  const std::string metrics = get("/metrics").body;
  const std::string page = get("/?token=sesame").body;
  EXPECT_THAT(metrics, HasSubstr(R"(name="<b>\"a\\b\"\\)"));
  EXPECT_THAT(page, testing::AllOf(HasSubstr("&#60;b&#62;&#34;a"), Not(HasSubstr("<b>"))));
  EXPECT_TRUE(is_valid_utf8(metrics + page));
  EXPECT_THAT(metrics + page, Not(HasSubstr("\x1b")));
}

TEST_F(Routing, AllButMetricsAndHealthzNeedTheToken) {
  EXPECT_EQ(get("/healthz").status, 200);
  for (const char* target : {"/", "/?token=", "/?token=sesamE", "/other", "/metrics/../"})
    EXPECT_EQ(get(target).status, 401);
  EXPECT_EQ(get("/", {{"cookie", "pass="}}).status, 401);
  EXPECT_EQ(get("/", {{"cookie", "a=b; pass=sesame"}}).status, 200);
  EXPECT_EQ(get("/other", {{"authorization", "Bearer sesame"}}).status, 404);
  method = "POST";
  EXPECT_EQ(get("/?token=sesame").status, 405);
}

TEST_F(Routing, AnswersOnlyToItsOwnNames) {
  const auto status_as = [&](const char* host, const char* target = "/metrics") {
    return get(target, {{"host", host}}).status;
  };
  for (const char* host : {"127.0.0.1:80", "[::1]:9", "LOCALHOST"}) EXPECT_EQ(status_as(host), 200) << host;
  for (const char* host : {"", "other.test", "localhost.other.test", "127.0.0.1.other.test"})
    EXPECT_EQ(status_as(host), 403) << host;
  access.is_loopback = false;
  EXPECT_EQ(status_as("other.test"), 200);
  EXPECT_EQ(status_as("other.test", "/?token=sesame"), 403);
  access.allowed_hosts = {"Node.test"};
  EXPECT_EQ(status_as("other.test"), 403);
  EXPECT_EQ(status_as("node.test:9400", "/?token=sesame"), 200);
}

TEST_F(Routing, GivesNoOldReadingsForNew) {
  time += 1min;
  EXPECT_EQ(get("/healthz").status, 503);
  EXPECT_EQ(get("/metrics").status, 503);
}

}  // namespace
}  // namespace warpglass::test

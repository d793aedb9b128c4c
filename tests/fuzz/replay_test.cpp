// The seeds, and every input that once broke a parser, through the same targets.

#include "base/files.hpp"
#include "fuzz/targets.hpp"
#include "support/environment.hpp"

namespace warpglass::fuzz {
namespace {

void replay(const std::string& name, void (*target)(std::string_view)) {
  int count = 0;
  for (const char* kind : {"seeds", "findings"}) {
    const std::string folder = test::source_path("tests/fuzz/") + kind + "/" + name + "/";
    for (const std::string& file : list_directory(folder)) {
      SCOPED_TRACE(folder + file);
      EXPECT_NO_THROW(target(test::must(read_file(folder + file))));
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

TEST(Replay, Traces) { replay("traces", try_traces); }
TEST(Replay, Recordings) { replay("recordings", try_recordings); }
TEST(Replay, Captures) { replay("captures", try_captures); }
TEST(Replay, Prices) { replay("prices", try_prices); }
TEST(Replay, KernelLogs) { replay("kernel_logs", try_kernel_logs); }
TEST(Replay, Rules) { replay("rules", try_rules); }
TEST(Replay, Wire) { replay("wire", try_wire); }
TEST(Replay, Dashboard) { replay("dashboard", try_dashboard); }
TEST(Replay, SignalService) { replay("signal_service", try_signal_service); }

}  // namespace
}  // namespace warpglass::fuzz

#include "sensors/source_writer.hpp"

#include "support/memory_recording.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;

TEST(SourceWriter, ExtendsCoverageOnceASecondAndAtTheEnd) {
  MemoryRecording recording;
  SourceWriter writer{recording.sink(), {}};
  for (Time start{}; start < Time{1500ms}; start += 1ms) writer.write(Reading{{start, start + 1ms}});
  const auto& coverage = recording.catalog().coverage;
  EXPECT_EQ(coverage[coverage.last_id()].range.end, Time{1001ms});
  writer.close_coverage();
  EXPECT_EQ(coverage[coverage.last_id()].range, (TimeRange{Time{}, Time{1500ms}}));
}

TEST(SourceWriter, MarksEndlessGapsInFewRows) {
  MemoryRecording recording;
  SourceWriter writer{recording.sink(), {}};
  for (Time start{}; start <= Time{1h}; start += 100ms) writer.write(Reading{{start, start + 90ms}});
  const auto& coverage = recording.catalog().coverage;
  EXPECT_LT(coverage.id_limit(), 1000);
  EXPECT_EQ(coverage[CoverageId{2}].range, (TimeRange{Time{90ms}, Time{100ms}}));
  EXPECT_EQ(coverage[coverage.last_id()].state, CoverageState::losing);
  EXPECT_EQ(coverage[coverage.last_id()].range.end, Time{1h});
}

TEST(Mailbox, CountsWhatItHasNoRoomForButKeepsAChangeOfMethod) {
  Mailbox mailbox;
  for (std::size_t count = 0; count < Mailbox::kCapacity + 5; ++count) mailbox.post(Reading{});
  mailbox.post(Method{"next"});
  const auto messages = mailbox.take();
  ASSERT_EQ(messages.size(), Mailbox::kCapacity + 2);
  EXPECT_EQ(std::get<Method>(messages[Mailbox::kCapacity]).name, "next");
  EXPECT_EQ(std::get<Problem>(messages.back()).count, 5);
  EXPECT_TRUE(mailbox.take().empty());
}

}  // namespace
}  // namespace warpglass::test

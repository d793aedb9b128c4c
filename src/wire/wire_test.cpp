#include <sys/mman.h>
#include <unistd.h>

#include <latch>
#include <map>
#include <set>
#include <thread>

#include "support/environment.hpp"
#include "wire/channel.hpp"
#include "wire/range_sender.hpp"

namespace warpglass::test {
namespace {

using namespace wire;
using testing::ElementsAre;
using testing::HasSubstr;

class Ring : public testing::Test {
 protected:
  RingReader attach(Outlet outlet = Outlet::recorder) {
    RingMemory memory = must(RingMemory::create(kSmallestRing));
    RingReader attached{must(RingMemory::attach(memory.take_file()))};
    first_header = memory.at(0);
    producer.attach(std::move(memory), outlet);
    return attached;
  }

  static std::vector<Type> types_in(RingReader& ring) {
    std::vector<Type> types;
    must(ring.drain(kLargestRing, [&](const RecordView& view) { types.push_back(view.header.type); }));
    return types;
  }

  Producer producer;
  char* first_header = nullptr;
  RingReader reader = attach();
};

TEST_F(Ring, DeliversInOrderOrCountsAsDroppedAcrossManyWraps) {
  constexpr std::int64_t kEvents = 200'000;
  std::atomic<bool> is_done = false;
  std::thread writer{[&] {
    for (std::int64_t time = 1; time <= kEvents; ++time) producer.batch().event(Mark{time}, "tick");
    is_done = true;
  }};
  std::vector<std::int64_t> times;
  for (bool was_done = false; !was_done;) {
    was_done = is_done;
    must(reader.drain(kLargestRing, [&](const RecordView& view) {
      if (view.header.type == Type::mark) times.push_back(view.as<Mark>()->first.time);
    }));
  }
  writer.join();
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end(), std::less_equal{}));
  EXPECT_EQ(times.size() + reader.state().dropped, kEvents);
}

TEST_F(Ring, WhenFullStillTakesWhatIsEssential) {
  while (producer.batch().event(Memory{})) {
  }
  producer.batch().essential(Trouble{}, "why");
  EXPECT_EQ(reader.state().dropped, 1);
  EXPECT_EQ(types_in(reader).back(), Type::trouble);
}

TEST_F(Ring, ALaterRecorderHearsOfDevicesAndNamesAgain) {
  producer.batch().standing(wire::Device{});
  producer.batch().event(Mark{}, "tick");
  producer.detach();
  producer.batch().event(Mark{}, "unheard");
  RingReader later = attach();
  producer.batch().event(Mark{}, "tick");
  EXPECT_THAT(types_in(later), ElementsAre(Type::device, Type::name, Type::mark));
  EXPECT_EQ(later.state().dropped, 0);
}

TEST_F(Ring, AProfileHearsAllFromItsStartAndTheRecorderNothingTwice) {
  RangeSender ranges{producer, 1};
  producer.batch().standing(wire::Device{});
  producer.batch().event(Mark{}, "tick");
  RingReader profile = attach(Outlet::profile);
  producer.batch().event(Mark{}, "tick");
  const std::uint64_t range = ranges.begin({"work"});
  producer.detach(Outlet::profile);
  ranges.end(range);
  using enum Type;
  EXPECT_THAT(types_in(profile), ElementsAre(device, name, mark, name, range_begin));
  EXPECT_THAT(types_in(reader), ElementsAre(device, name, mark, mark, name, range_begin, range_end));
}

TEST_F(Ring, RangesOfMoreThreadsThanLanesArriveUnderTheirNamesOrAreCounted) {
  constexpr std::uint32_t kThreads = kLanes + 6;
  constexpr int kEach = 300;
  // Their numbers share a slot, and the last is too long for a lane.
  const std::array<std::string, 3> names{"even", "odd", std::string(2000, 'n')};
  std::atomic<std::uint32_t> running = kThreads;
  std::latch all_have_begun{kThreads};
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (std::uint32_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      const std::uint32_t kind = index % 3;
      RangeSender sender{producer, kind};
      for (int count = 0; count < kEach; ++count) {
        if (const std::uint64_t range = sender.begin({names[kind].c_str(), kind * kNamesInLane})) sender.end(range);
        if (count == 0) all_have_begun.arrive_and_wait();
      }
      --running;
    });
  }
  std::map<NameKey, std::string> texts;
  std::set<std::uint64_t> begun;
  std::size_t ended = 0;
  for (bool was_done = false; !was_done;) {
    was_done = running == 0;
    must(reader.drain(kLargestRing, [&](const RecordView& view) {
      if (view.header.type == Type::name) texts[view.as<wire::Name>()->first.key] = view.as<wire::Name>()->second;
      ended += view.header.type == Type::range_end ? 1 : 0;
      if (view.header.type != Type::range_begin) return;
      const RangeBegin begin = view.as<RangeBegin>()->first;
      EXPECT_TRUE(begun.insert(begin.range).second && texts[begin.name] == names[begin.thread]);
    }));
  }
  for (std::thread& thread : threads) thread.join();
  // A range that could not begin is one drop, and so is an end that was lost.
  EXPECT_EQ(ended + reader.state().dropped, kThreads * kEach);
  EXPECT_GE(begun.size(), ended);
  EXPECT_EQ(reader.state().lanes_in_use, kLanes);
}

TEST_F(Ring, ABurstFillsEveryLaneAndTheRingBeforeARangeIsDropped) {
  RangeSender sender{producer, 1};
  std::size_t sent = 0;
  for (std::uint64_t range = sender.begin({"work"}); range != 0; range = sender.begin({"work"})) {
    sender.end(range);
    ++sent;
  }
  EXPECT_GT(sent * (2 * sizeof(Header) + sizeof(RangeBegin) + sizeof(RangeEnd)), kSmallestRing * 7 / 4);
  const std::vector<Type> types = types_in(reader);
  EXPECT_EQ(std::count(types.begin(), types.end(), Type::range_end), sent);
  EXPECT_EQ(reader.state().dropped, 1);
  EXPECT_NE(sender.begin({"work"}), 0);
}

TEST_F(Ring, ThatWasWrittenOverIsRefused) {
  producer.batch().event(Memory{});
  std::memset(first_header, 0xff, sizeof(Header));
  EXPECT_THAT(error_of(reader.drain(kLargestRing, [](const RecordView&) {})), HasSubstr("wrote over"));
}

TEST(RingFile, ThatCouldShrinkIsRefused) {
  const FileDescriptor file{memfd_create("unsealed", 0)};
  EXPECT_THAT(error_of(RingMemory::attach(file)), HasSubstr("not a sealed memfd"));
}

TEST(Channel, AdmitsOnlyHoldersOfTheTokenAndCarriesModes) {
  const Listener listener = must(Listener::open());
  const FileDescriptor stranger =
      must(connect_to_recorder(listener.address().substr(0, listener.address().size() - 1), {}, {}));
  EXPECT_FALSE(listener.receive_greeting(listener.accept().get()));

  const FileDescriptor tracer = must(connect_to_recorder(listener.address(), {}, {}));
  FileDescriptor recorder = listener.accept();
  EXPECT_EQ(listener.receive_greeting(recorder.get())->pid, getpid());
  EXPECT_EQ(receive_orders(tracer.get()), std::nullopt);
  send_orders(recorder.get(), {.hold = {1}, .mode = Mode::tracing});
  send_orders(recorder.get(), {.mode = Mode::paused});
  EXPECT_EQ(receive_orders(tracer.get()), Orders{.mode = Mode::paused});
  recorder = {};
  EXPECT_EQ(receive_orders(tracer.get()), Orders{.mode = Mode::dormant});
}

TEST(Doorbell, GivesTheLatestAddress) {
  EXPECT_FALSE(ring_doorbell(getpid(), "nobody:home"));
  const FileDescriptor doorbell = open_doorbell();
  EXPECT_TRUE(ring_doorbell(getpid(), "old:one") && ring_doorbell(getpid(), "new:one"));
  EXPECT_EQ(answer_doorbell(doorbell.get()), "new:one");
  EXPECT_EQ(answer_doorbell(doorbell.get()), std::nullopt);

  const std::string standing = Listener::open(Tenure::standing)->address();
  EXPECT_TRUE(ring_doorbell(getpid(), "passing:one") && ring_doorbell(getpid(), standing));
  EXPECT_EQ(answer_doorbell(doorbell.get()), "passing:one");
}

}  // namespace
}  // namespace warpglass::test

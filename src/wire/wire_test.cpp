#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "support/environment.hpp"
#include "wire/channel.hpp"
#include "wire/producer.hpp"

namespace warpglass::test {
namespace {

using namespace wire;
using testing::ElementsAre;
using testing::HasSubstr;

class Ring : public testing::Test {
 protected:
  RingReader attach() {
    RingMemory memory = must(RingMemory::create(kSmallestRing));
    RingReader attached{must(RingMemory::attach(memory.take_file()))};
    first_header = memory.at(0);
    producer.attach(std::move(memory));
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

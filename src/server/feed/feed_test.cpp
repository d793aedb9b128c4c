#include "server/feed/feed.hpp"

#include <fmt/core.h>

#include "engine/inputs.hpp"
#include "engine/live/live_tap.hpp"
#include "server/feed/frames.hpp"
#include "server/feed/test_client.hpp"
#include "store/memory_chunks.hpp"
#include "store/recording_builder.hpp"
#include "support/environment.hpp"

namespace warpglass::feed::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// The client's end of a socket, with no network between.
class Wire {
 public:
  Wire() {
    socket->attach([] {});
  }

  std::optional<Received> take() const {
    const auto message = socket->next().message;
    if (!message) return std::nullopt;
    socket->pop();
    return decode(*message->bytes, message->is_binary);
  }

  std::shared_ptr<net::WebSocket> socket = std::make_shared<net::WebSocket>(SIZE_MAX);
};

class Client : public Wire {
 public:
  explicit Client(Feed& feed, net::Role role = net::Role::owner)
      : listener_(feed.admit(socket, role)), hello(await("hello")) {}

  void send(std::string_view text, bool is_binary = false) { listener_->on_message(text, is_binary); }

  // An error stands in for an answer.
  Received await(std::string_view type) {
    for (const Time deadline = now() + 2min; now() < deadline;) {
      const auto got = take();
      if (!got) std::this_thread::sleep_for(1ms);
      if (got && got->type() == "catalog") learn(got->header);
      if (got && (got->type() == type || got->type() == "error")) return *got;
    }
    throw std::runtime_error(fmt::format("no {} came", type));
  }

  Received ask(std::string_view type, std::string_view fields) {
    send(fmt::format(R"({{"type":"{}","id":7,{}}})", type, fields));
    return await("answer");
  }

  std::string text(const std::string& table, const boost::json::value& id, std::string_view column = "text") {
    return std::string(catalog.at(table).at(id.to_number<int>()).at(column).as_string());
  }

  std::map<std::string, std::map<int, boost::json::value>> catalog;

 private:
  void learn(const boost::json::object& message) {
    for (const auto& table : message) {
      if (!table.value().is_array()) continue;
      for (const auto& row : table.value().as_array()) catalog[table.key()][row.at("id").to_number<int>()] = row;
    }
  }

  std::unique_ptr<net::SocketListener> listener_;

 public:
  Received hello;
};

TEST(Columns, KeepEveryValue) {
  const std::vector<std::vector<double>> columns{{},
                                                 {0, 0, 0, 5, -5, 31, 32, -33, 4e15, -4e15},
                                                 {0.1, 0.25, 99.999, -1e-9},
                                                 {1e15, 0.001},
                                                 {1.0 / 3, 1.0 / 3, 1e300, HUGE_VAL, 0x1p53 + 2}};
  for (const std::vector<double>& column : columns) {
    std::string bytes;
    append_column(bytes, column);
    ByteReader reader{bytes};
    EXPECT_EQ(reader.column(column.size()), column);
    EXPECT_TRUE(reader.empty());
  }
  std::string bytes;
  append_column(bytes, std::vector<double>{1, NAN, NAN});
  EXPECT_THAT(ByteReader{bytes}.column(3), testing::ElementsAre(1, testing::IsNan(), testing::IsNan()));
}

TEST(Columns, OfEvenStepsTakeAFewBytes) {
  std::vector<double> times(10'000);
  for (std::size_t at = 0; at < times.size(); ++at) times[at] = 86e12 + 1e6 * static_cast<double>(at);
  std::string bytes;
  append_column(bytes, times);
  EXPECT_LT(bytes.size(), 16);
}

// A viewer of a broadcast, on a clock of the test's own.
class Following : public testing::Test {
 protected:
  static constexpr int kSamplesInBatch = 500;

  Following() { follower.subscribe({}, std::nullopt, broadcast.backlog); }

  // Ten batches a second, of values that do not compress.
  void pass(Duration length, bool is_reading) {
    for (const Time end = time + length; time < end; time += 100ms) {
      TimelineRows rows;
      for (int at = 0; at < kSamplesInBatch; ++at)
        rows.samples.push_back({time + at * 100us, {}, source, {{series, std::sqrt(2.0 + at)}}});
      broadcast.backlog.add(std::move(rows), time);
      broadcast.backlog.forget_before(time - Backlog::kKept);
      follower.send(broadcast, time);
      while (is_reading) {
        const auto got = wire.take();
        if (!got) break;
        seen.push_back(*got);
      }
    }
  }

  // What it was told, with each run of frames as one word.
  std::string story() const {
    std::string words;
    for (const Received& got : seen) {
      const std::string word = got.type() == "pace"                  ? std::string(got.header.at("pace").as_string())
                               : got.rows(Table::sample_buckets) > 0 ? "buckets"
                                                                     : got.type();
      if (!words.ends_with(word)) words += " " + word;
    }
    return words;
  }

  double samples_seen() const {
    double count = 0;
    for (const Received& got : seen)
      count += static_cast<double>(got.rows(Table::samples)) + got.sum(Table::sample_buckets, 1);
    return count;
  }

  Catalog catalog;
  SourceId source = catalog.sources.add({.kind = SourceKind::counters});
  SeriesId series = catalog.series_named(source, "sm_active_pct");
  Broadcast broadcast{catalog};
  Wire wire;
  Follower follower{std::make_shared<Viewer>(wire.socket, true)};
  Time time{1s};
  std::vector<Received> seen;
};

TEST_F(Following, OneWhoKeepsUpGetsEveryBatchInSequence) {
  pass(3s, true);
  ASSERT_EQ(seen.size(), 30);
  for (std::size_t at = 0; at < seen.size(); ++at) EXPECT_EQ(seen[at].number("sequence"), at + 1);
  EXPECT_EQ(samples_seen(), 30 * kSamplesInBatch);
}

TEST_F(Following, OneWhoFallsBehindIsToldGetsBucketsOfAllThatItMissedAndRecovers) {
  pass(7500ms, false);
  pass(5s, true);
  EXPECT_EQ(story(), " rows coarse buckets full rows");
  EXPECT_EQ(samples_seen(), 125 * kSamplesInBatch);
}

TEST_F(Following, OneWhoStallsCostsNoMemoryAndIsToldOfTheGap) {
  pass(40s, false);
  EXPECT_LT(wire.socket->queued_bytes(), 300'000);
  pass(1s, true);
  ASSERT_EQ(story(), " rows coarse gap buckets");
  const auto gap = std::find_if(seen.begin(), seen.end(), [](const Received& got) { return got.type() == "gap"; });
  EXPECT_LE(gap->number("from"), (gap - 2)->number("now") + 100'000'000);
  EXPECT_GT(gap->number("to"), 37'000'000'000);
}

TEST_F(Following, OneWhoComesBackGetsWhatItMissed) {
  follower.subscribe({.channels = {}}, std::nullopt, broadcast.backlog);
  pass(20s, true);
  follower.subscribe({}, 10, broadcast.backlog);
  pass(1s, true);
  EXPECT_EQ(story(), " rows");
  EXPECT_EQ(seen.front().number("sequence"), 11);
  EXPECT_EQ(samples_seen(), 200 * kSamplesInBatch);
}

// A recorder of one kernel and one sensor.
struct Sender {
  Sender(LiveOutlet& outlet, const std::string& kernel) : tap(builder, &outlet) {
    Catalog& catalog = tap.catalog();
    const DeviceId device = catalog.device_with_uuid(catalog.hosts.add({"node"}), "GPU-0", 0);
    stream = catalog.tracks.add({.device = device});
    name = catalog.intern(kernel);
    source = catalog.sources.add({.kind = SourceKind::sensors, .device = device});
    power = catalog.series_named(source, "power_watts");
  }

  void send() {
    tap.add(Span{.start = now(), .duration = 1us, .track = stream, .name = name, .kind = SpanKind::kernel});
    tap.add(Sample{now(), {}, source, {{power, 300}}});
    tap.publish_all();
  }

  MemoryChunks chunks;
  RecordingBuilder builder{chunks};
  LiveTap tap;
  TrackId stream;
  NameId name;
  SourceId source;
  SeriesId power;
};

TEST(LiveFeed, JoinsTheCatalogsOfSeveralRecorders) {
  Feed feed{{Mode::machine}};
  Sender first{feed.outlet(), "one"};
  Sender second{feed.outlet(), "<b>two</b>"};
  Client client{feed};
  client.ask("subscribe", R"("channels":["kernels"])");
  for (Sender* sender : {&first, &second}) {
    sender->send();
    const Received got = client.await("rows");
    ASSERT_EQ(got.blocks.size(), 1) << "samples were not subscribed to";
    EXPECT_EQ(client.text("names", got.blocks[0].columns.at(3).at(0)), sender->tap.catalog().text(sender->name));
  }
  EXPECT_EQ(client.catalog["devices"].size(), 1);
  EXPECT_EQ(client.catalog["tracks"].size(), 2);

  second.tap.catalog().series.edit(second.power).absent = "the device was lost";
  second.send();
  const std::int64_t sequence = client.await("rows").number("sequence");
  EXPECT_EQ(client.text("series", 2, "absent"), "the device was lost");
  const Received past = client.ask("history", R"("from":0,"to":1e12,"pixels":100)");
  EXPECT_EQ(past.rows(Table::spans), 3);
  EXPECT_EQ(past.rows(Table::samples), 3);
  EXPECT_EQ(past.number("sequence"), sequence);
}

TEST(LiveFeed, EndsWithTheLastRowsAndAFinalVerdict) {
  Feed feed{{Mode::run}};
  Sender sender{feed.outlet(), "kernel"};
  Client client{feed};
  client.ask("subscribe", R"("channels":["profiler"])");
  EXPECT_EQ(client.await("verdict").header.at("is_final"), false);
  sender.send();
  const std::jthread ending{[&] { feed.end("out.warp", now() + 2min); }};
  Received verdict = client.await("verdict");
  while (verdict.header.at("is_final") == false) verdict = client.await("verdict");
  EXPECT_EQ(verdict.header.at("report").at("kernels").at(0).at("name"), "kernel");
  EXPECT_EQ(client.await("ended").header.at("recording"), "out.warp");
}

TEST(LiveFeed, DoesNotJudgeTheHostsProcessorAsAGpu) {
  Feed feed{{Mode::machine}};
  Sender sender{feed.outlet(), "unused"};
  Catalog& catalog = sender.tap.catalog();
  const SourceId source =
      catalog.sources.add({.kind = SourceKind::sensors, .device = catalog.devices.add({.uuid = "CPU"})});
  const SeriesId busy = catalog.series_named(source, "busy_pct");
  for (int at = 0; at < 100; ++at) sender.tap.add(Sample{feed.origin() + at * 100ms, 100ms, source, {{busy, 99}}});
  sender.tap.publish();
  Client client{feed};
  while (client.ask("history", R"("from":0,"to":1e11,"pixels":100)").blocks.empty()) std::this_thread::sleep_for(10ms);
  EXPECT_TRUE(client.ask("report", R"("from":0,"to":1e11)").header.at("report").at("steady").is_null());
}

TEST(LiveFeed, StartsANewSessionWhenItsCatalogIsFull) {
  Hub hub{{now(), 1 << 20, 10'000}, {}};
  std::optional<Sender> wordy{std::in_place, hub, std::string(20'000, 'x')};
  wordy->send();
  wordy.reset();
  Sender sender{hub, "kernel"};
  for (const Time deadline = now() + 2min; hub.epoch() == 0 && now() < deadline; hub.flush(deadline)) sender.send();
  sender.send();
  hub.flush(now() + 2min);
  const SharedHistory history = hub.history();
  ASSERT_EQ(history->catalog->names.id_limit(), 2);
  EXPECT_EQ(history->catalog->text(NameId{1}), "kernel");
  EXPECT_FALSE(history->chunks.empty());
}

class FileFeed : public testing::Test {
 protected:
  static Recording recording() {
    return warpglass::test::must(open_inputs({warpglass::test::fixture_path("format-1.warp")}));
  }

  Feed feed{{Mode::file, "a", {"a"}, "look"}, recording()};
  Client client{feed};
  std::string whole = fmt::format(R"("from":0,"to":{})", client.hello.header.at("extent").at("to").as_int64() + 1);
};

TEST_F(FileFeed, IdleGapsAddUpToTheReportsAtAnyZoom) {
  client.send(R"({"type":"subscribe","channels":["profiler"]})");
  const boost::json::value report = client.await("verdict").header.at("report");
  const auto idle_us = report.at("devices").at(0).at("idle_us").to_number<double>();
  ASSERT_GT(idle_us, 0);
  for (const int pixels : {3, 8192})
    EXPECT_NEAR(client.ask("idle", fmt::format(R"({},"pixels":{})", whole, pixels)).sum(Table::idle, 2) / 1000, idle_us,
                0.01);
  EXPECT_EQ(client.ask("report", whole).header.at("report").at("kernels"), report.at("kernels"));
}

TEST_F(FileFeed, ABadMessageGetsAnErrorThatSaysWhyAndNothingElseHappens) {
  const std::map<std::string, std::string> faults{
      {"", "JSON object"},
      {"[1]", "JSON object"},
      {R"({"type":)", "JSON object"},
      {std::string(5000, '['), "JSON object"},
      {"{}", "'type' must be text"},
      {R"({"type":"dance"})", "no request 'dance'"},
      {R"({"type":"ping","id":"x"})", "'id' must be"},
      {R"({"type":"history","from":5,"to":5,"pixels":1})", "'to' must be later"},
      {R"({"type":"history","from":0,"to":1e300,"pixels":1})", "'to' must be a number"},
      {R"({"type":"history","from":0,"to":9,"pixels":0})", "'pixels' must be"},
      {R"({"type":"history","from":0,"to":9,"pixels":1,"tracks":[-1]})", "'tracks' must be"},
      {R"({"type":"subscribe","channels":["gossip"]})", "'channels' must be"},
      {R"({"type":"search","text":"a","backward":1})", "'backward' must be"},
      {R"({"type":"span","track":4000000000,"at":0})", "no span"},
      {R"({"type":"diff"})", "nothing to compare"},
      {R"({"type":"debug","command":{}})", "nothing here can be controlled"}};
  for (const auto& [message, why] : faults) {
    client.send(message);
    EXPECT_THAT(std::string(client.await("error").header.at("message").as_string()), HasSubstr(why)) << message;
  }
  client.send(R"({"type":"ping"})", true);
  EXPECT_EQ(client.await("error").header.at("code"), "bad-message");
  EXPECT_GT(client.ask("history", R"("from":-1e17,"to":1e17,"pixels":8192,"series":[4000000000])").blocks.size(), 0);
}

TEST_F(FileFeed, AFloodIsRefusedAndThenCutOffWhileOthersAreServed) {
  Client other{feed};
  for (int count = 0; count < 100'000 && !client.socket->next().farewell; ++count) {
    client.send(R"({"type":"ping"})");
    client.socket->pop();
  }
  EXPECT_EQ(client.socket->next().farewell.value().code, net::CloseCode::against_policy);
  EXPECT_EQ(other.ask("search", R"("text":"")").type(), "answer");
}

TEST_F(FileFeed, OnlyTheFullTokenControlsOrLearnsTheOtherToken) {
  struct Echo final : DebugChannel {
    void command(std::string json, Reply reply) override { reply(json); }
  } echo;
  feed.attach(echo);
  Client reader{feed, net::Role::reader};
  EXPECT_EQ(client.hello.header.at("read_only_token"), "look");
  EXPECT_TRUE(reader.hello.header.at("read_only_token").is_null());
  EXPECT_EQ(reader.ask("debug", R"("command":[1])").header.at("code"), "forbidden");
  EXPECT_EQ(client.ask("debug", R"("command":[1])").header.at("result"), boost::json::parse("[1]"));
  feed.announce_debug("1");
  feed.announce_debug("2");
  reader.send(R"({"type":"subscribe","channels":["debug"]})");
  while (reader.await("debug").number("event") != 2) continue;
}

}  // namespace
}  // namespace warpglass::feed::test

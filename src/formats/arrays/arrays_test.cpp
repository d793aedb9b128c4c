#include "formats/arrays/capture_channels.hpp"
#include "formats/arrays/named_numbers.hpp"
#include "support/environment.hpp"

namespace warpglass::formats {
namespace {

using test::error_of;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

class Arrays : public testing::Test {
 protected:
  Result<NumberArray> read(std::string_view text) const { return read_number_array(folder.write("a.csv", text)); }

  test::TemporaryDirectory folder;
};

TEST_F(Arrays, TakeEitherDecimalMarkButNeverAMarkOfThousandsForOne) {
  EXPECT_THAT(must(read("0.5,1200\n")).floats, ElementsAre(0.5, 1200));
  EXPECT_THAT(must(read("0,5;1200\n")).floats, ElementsAre(0.5, 1200));
  for (const char* text : {"0.5,\"1,200\"\n", "0,5;2,5\n1.200;3,5\n"})
    EXPECT_THAT(error_of(read(text)), HasSubstr("both points and commas")) << text;
}

TEST_F(Arrays, ARowOfTotalsIsNoRecord) {
  const std::string path = folder.write("sensors.csv", "name,east_m\na,1\nb,2\nTotal,3\n");
  EXPECT_EQ(must(read_named_numbers(path, "sensor", "east")).size(), 2);
}

TEST_F(Arrays, ACollectionWithANamelessRecordingIsRefused) {
  folder.write(".sigmf-meta", R"({"global": {"core:datatype": "cu8"}})");
  folder.write(".sigmf-data", "abcd");
  const std::string path = folder.write("all.sigmf-collection", R"({"collection": {"core:streams": [[""], [""]]}})");
  EXPECT_THAT(error_of(read_capture_channels({&path, 1}, {}, "", "")), HasSubstr("has no name"));
}

}  // namespace
}  // namespace warpglass::formats

#include "formats/prices/calendar_words.hpp"

#include "base/text.hpp"

namespace warpglass::formats {
namespace {

constexpr auto kMonthNames = std::to_array<std::string_view>({
    " january januar jänner janvier enero gennaio janeiro januari ",
    " february februar février fevrier febrero febbraio fevereiro februari ",
    " march märz maerz mrz mars marzo março maart mrt ",
    " april avril abril aprile ",
    " may mai mayo maggio maio mei maj ",
    " june juni juin junio giugno junho ",
    " july juli juillet julio luglio julho ",
    " august août aout agosto augustus augusti ",
    " september septembre septiembre settembre setembro ",
    " october oktober octobre octubre ottobre outubro ",
    " november novembre noviembre novembro ",
    " december dezember décembre decembre diciembre dicembre dezembro ",
});

constexpr std::string_view kWeekdayNames =
    " monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag "
    "sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo ";
constexpr std::string_view kDateFillers = " t st nd rd th of at de er um 年 月 日 년 월 일 ";

struct ZoneName {
  std::string_view name;
  int hours;
};

constexpr auto kZoneNames = std::to_array<ZoneName>({
    {"Z", 0},    {"z", 0},    {"UTC", 0},  {"GMT", 0},   {"WET", 0},   {"BST", 1},  {"CET", 1},
    {"MEZ", 1},  {"CEST", 2}, {"MESZ", 2}, {"EET", 2},   {"EEST", 3},  {"MSK", 3},  {"HKT", 8},
    {"SGT", 8},  {"JST", 9},  {"KST", 9},  {"AEST", 10}, {"AEDT", 11}, {"EDT", -4}, {"EST", -5},
    {"CDT", -5}, {"MDT", -6}, {"MST", -7}, {"PDT", -7},  {"PST", -8},
});

}  // namespace

int month_named(std::string_view word) {
  if (word.size() < 3) return 0;
  const std::string start = " " + lowercased(word);
  for (std::size_t month = 0; month < kMonthNames.size(); ++month) {
    if (contains(kMonthNames[month], start)) return static_cast<int>(month) + 1;
  }
  return 0;
}

bool is_filler_in_date(std::string_view word) {
  const std::string start = " " + lowercased(word);
  return contains(kDateFillers, start + " ") || (word.size() >= 2 && contains(kWeekdayNames, start));
}

std::optional<UtcOffset> offset_of_zone(std::string_view name) {
  for (const ZoneName& zone : kZoneNames) {
    if (zone.name == name) return UtcOffset{60 * zone.hours};
  }
  return std::nullopt;
}

}  // namespace warpglass::formats

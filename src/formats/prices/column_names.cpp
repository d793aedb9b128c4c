#include "formats/prices/column_names.hpp"

#include <fmt/core.h>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "formats/prices/characters.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kLongestColumnName = 80;
constexpr int kDoubtOfSecondChoice = 10;
constexpr int kDoubtOfAdjusted = 30;

struct Vocabulary {
  PriceRole role;
  int doubt;
  std::string_view words;  // each between spaces
};

// The first that has one of a name's words counts, so that "Open time" is a time and "Open price" is no close.
constexpr auto kVocabularies = std::to_array<Vocabulary>({
    {PriceRole::skip, 0,
     " change chg changes prev previous interest 52w 52 52wk taker return returns average avg mean vwap ratio cap "
     "deliverable var variation veränderung "},
    {PriceRole::date, 0,
     " date datetime timestamp dates day datum fecha data dato tarih dt ts unix epoch opentime tradedate month year "
     "日期 日付 날짜 일자 Дата дата "},
    {PriceRole::time, 0, " time hour zeit uhrzeit heure hora ora tijd czas 时间 時間 時刻 Время время "},
    {PriceRole::symbol, 0, " symbol ticker sym pair instrument "},
    {PriceRole::volume, 0,
     " volume vol volumen volumes volumi wolumen hacim hac volym volumefrom stück stücke stuecke 成交量 交易量 出来高 "
     "거래량 Объём Объем объём объем "},
    {PriceRole::open, 0,
     " open opening first erster eröffn eröffnung eroeffnung eröffnungskurs ouverture ouv apertura abertura otwarcie "
     "açılış "
     "Öppning 开盘 开盘价 開盤價 始値 시가 Откр Открытие "},
    {PriceRole::high, 0,
     " high highest max maximum hoch höchst höchstkurs tageshoch haut máximo máxima máx maximo massimo hoog najwyzszy "
     "yüksek högsta 最高 最高价 最高價 高 高値 고가 Макс Максимум "},
    {PriceRole::low, 0,
     " low lowest min minimum tief tiefst tiefstkurs tagestief bas mínimo mínima mín minimo laag najnizszy düşük "
     "lägsta 最低 最低价 最低價 低 安値 저가 Мин Минимум "},
    {PriceRole::close, 0,
     " close closing schluss schlusskurs clôture cloture fermeture cierre chiusura fechamento slot zamkniecie kapanış "
     "收盘 收盘价 收盤價 終値 종가 Закрытие "},
    {PriceRole::close, kDoubtOfSecondChoice,
     " last ltp settle settlement letzter zuletzt dernier Último último ultimo laatste senaste Şimdi ostatnio "},
    {PriceRole::close, 2 * kDoubtOfSecondChoice, " price adjclose kurs cours precio preço prezzo koers nav Цена цена "},
    {PriceRole::volume, kDoubtOfSecondChoice, " tickvol qty quantity size shares "},
});

bool has_word(std::string_view list, const std::vector<std::string>& words) {
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return contains(list, " " + word + " "); });
}

// As APIs name them.
PriceRole role_of_letter(char letter) {
  constexpr std::string_view kInOrderOfRoles = "ohlcvdt";
  const std::size_t at = kInOrderOfRoles.find(letter);
  return at == std::string_view::npos ? PriceRole::skip : static_cast<PriceRole>(at);
}

}  // namespace

Result<std::vector<PriceRole>> parse_price_roles(std::string_view text) {
  constexpr const char* kExample = "name each column in order, such as date,time,open,high,low,close,skip,volume";
  std::vector<PriceRole> roles;
  const auto has = [&](PriceRole role) { return std::find(roles.begin(), roles.end(), role) != roles.end(); };
  for (const std::string_view name : split(text, ',')) {
    const auto role = trimmed(name).empty() ? PriceRole::skip : enum_named<PriceRole>(lowercased(trimmed(name)));
    if (!role) return Error{fmt::format("'{}' is not a kind of column", printable(name)), kExample};
    if (*role != PriceRole::skip && has(*role))
      return Error{fmt::format("{} is given twice", name_of(*role)), kExample};
    roles.push_back(*role);
  }
  if (!has(PriceRole::close) || !(has(PriceRole::date) || has(PriceRole::time)))
    return Error{"the columns must include a date or a time, and a close", kExample};
  return roles;
}

std::vector<std::string> words_of_column(std::string_view name) {
  std::string storage;
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : with_plain_characters(name, storage)) {
    if (is_letter(c) || is_digit(c)) {
      const bool starts_hump = is_capital(c) && before >= 'a' && before <= 'z';
      if (starts_hump || !(is_letter(before) || is_digit(before))) words.emplace_back();
      words.back() += lowercased({&c, 1});
    }
    before = c;
  }
  return words;
}

ColumnMeaning meaning_of_column(std::string_view name) {
  if (name.size() > kLongestColumnName || contains(name, "%")) return {};
  const std::vector<std::string> words = words_of_column(name);
  if (words.size() == 1 && words[0].size() == 1) return {role_of_letter(words[0][0]), kDoubtOfSecondChoice};
  for (const Vocabulary& vocabulary : kVocabularies) {
    if (!has_word(vocabulary.words, words)) continue;
    int doubt = vocabulary.doubt + static_cast<int>(words.size()) - 1;
    if (has_word(" adj adjusted adjclose ", words)) doubt += kDoubtOfAdjusted;
    if (has_word(" tick quote usd usdt ", words) && vocabulary.role == PriceRole::volume) doubt += kDoubtOfSecondChoice;
    const bool is_time = vocabulary.role == PriceRole::date || vocabulary.role == PriceRole::time;
    if (is_time && has_word(" close end high low expiry expiration maturity ", words)) doubt += kDoubtOfSecondChoice;
    return {vocabulary.role, doubt};
  }
  return {};
}

}  // namespace warpglass::formats

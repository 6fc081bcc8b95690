#include "control/contracts/legal_details.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::control::contracts {
namespace {

// ISO 3166-1, and Kosovo. A code that is merely well formed, such as UK, would match no tax rate.
constexpr std::string_view kCountries =
    "AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR "
    "BS BT BV BW BY BZ CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ "
    "EC EE EG EH ER ES ET FI FJ FK FM FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW "
    "GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN KP KR KW KY "
    "KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ MR MS MT MU MV "
    "MW MX MY MZ NA NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW PY "
    "QA RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV SX SY SZ TC TD TF TG "
    "TH TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS XK YE YT ZA "
    "ZM ZW";

Result<> check_country(std::string_view code) {
  if (code.size() == 2 && text::is_word(code) && kCountries.contains(code)) return {};
  return invalid("\"{}\" is not a country's ISO 3166 code, such as DE, GB or US",
                 text::printable(code));
}

Result<> check_subdivision(std::string_view code) {
  if (code.size() <= 3 && text::is_word(code)) return {};
  return invalid("\"{}\" is not the code of a state or a province, such as NY or QC",
                 text::printable(code));
}

void trim(std::optional<std::string>& field) {
  if (field) field = std::string(text::trim(*field));
  if (field) std::erase(*field, '\r');
  if (field == "") field.reset();
}

}  // namespace

Result<protocol::LegalDetails> tidied(protocol::LegalDetails details) {
  auto& [name, address, country, subdivision, tax_id, reference] = details;
  for (auto* field : {&name, &address, &country, &subdivision, &tax_id, &reference}) trim(*field);
  if (country) country = text::upper(*country);
  if (subdivision) subdivision = text::upper(*subdivision);
  if (name) TRY(about("name", check_label(*name)));
  if (address) TRY(about("address", check_prose(*address, 500)));
  if (address && std::ranges::count(*address, '\n') >= 8)
    return invalid("address: use up to 8 lines");
  if (country) TRY(about("country", check_country(*country)));
  if (subdivision && !country) return invalid("subdivision: give its country too");
  if (subdivision) TRY(about("subdivision", check_subdivision(*subdivision)));
  if (tax_id) TRY(about("tax_id", check_label(*tax_id)));
  if (reference) TRY(about("reference", check_label(*reference)));
  return details;
}

Result<std::string> jurisdiction_code(std::string_view given) {
  std::string code = text::upper(text::trim(given));
  const size_t dash = code.find('-');
  TRY(check_country(std::string_view(code).substr(0, dash)));
  if (dash != std::string::npos) TRY(check_subdivision(std::string_view(code).substr(dash + 1)));
  return code;
}

Result<protocol::Seller> seller(Tx& tx) {
  const auto saved = TRY(tx.select<std::string>("SELECT body FROM seller"));
  return saved.empty() ? protocol::Seller() : json::parse<protocol::Seller>(saved.front());
}

Result<protocol::Seller> set_seller(Tx& tx, protocol::Seller seller) {
  const auto details = tidied(seller.details);
  if (!details) return invalid("details.{}", details.error().detail);
  seller.details = *details;
  trim(seller.bank_details);
  if (seller.bank_details) TRY(about("bank_details", check_prose(*seller.bank_details, 1000)));
  TRY(
      tx.execute("INSERT INTO seller (id, body) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET body "
                 "= excluded.body",
                 seller));
  return seller;
}

}  // namespace sublet::control::contracts

// sublet admin partners, and sublet admin sources
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/owned_commands.hpp"
#include "protocol/federation.hpp"

namespace sublet::cli {
namespace {

using protocol::Partner;
using protocol::Source;

const Row kPartnerHeading{"PARTNER", "OFFER", "REGION", "FLOOR", "ON SALE", "ORG"};

Row partner_row(const Partner& partner) {
  return {partner.name,
          partner.offer,
          partner.region,
          partner.floor.text(2),
          partner.on_sale ? "yes" : "no",
          partner.org.text()};
}

const Row kSourceHeading{"SOURCE",   "FREE",     "FLOOR", "MARKUP", "LEASES",
                         "RECORDED", "INVOICED", "STATE", "ORG"};

Row source_row(const Source& source) {
  const protocol::SpareCapacity capacity = source.capacity.value_or(protocol::SpareCapacity());
  return {source.name,
          fmt::format("{} × {}", capacity.free_gpus, capacity.gpu_model.value_or("GPU")),
          capacity.floor.text(2),
          fmt::format("{}%", source.markup),
          std::to_string(source.live_leases),
          source.books.recorded.rounded(2).text(2),
          source.books.invoiced.text(2),
          !source.books.differences.empty()
              ? "the books differ: " + text::join(source.books.differences, "; ")
              : source.failure.value_or(source.on_sale ? "on sale" : "off sale"),
          source.org.text()};
}

Result<> add_a_partner(Api& api, const Given& given) {
  const protocol::NewPartner request{given.text("NAME"), given.text("--offer"),
                                     TRY(given.get("--region")), *TRY(given.get<Money>("--floor")),
                                     *TRY(given.get<int64_t>("--gpus"))};
  return show(given, api.send<Partner>("POST", "/operator/v1/partners", request),
              [](const Partner& partner) {
                tell(
                    fmt::format("{} can order once it has credit or a contract. Give its operator "
                                "this key, which is shown only now:",
                                partner.name));
                print_line(partner.key.value_or(""));
              });
}

Result<std::optional<std::string>> text_in_file(const Given& given, const std::string& option) {
  if (!given.has(option)) return std::nullopt;
  return std::string(text::trim(TRY(read_input(given.text(option)))));
}

Result<> add_a_source(Api& api, const Given& given) {
  const protocol::NewSource request{
      given.text("NAME"), given.text("--url"), *TRY(text_in_file(given, "--key-file")),
      TRY(text_in_file(given, "--authority")), *TRY(given.get<Percent>("--markup"))};
  return show_row(given, api.send<Source>("POST", "/operator/v1/sources", request), kSourceHeading,
                  &source_row);
}

}  // namespace

std::vector<Command> federation_commands() {
  constexpr Role kSide = Role::operator_;
  constexpr Option::Kind kRequired = Option::Kind::required;
  const Option on_sale{"--on-sale", "true|false", "Leases that are running go on either way"};
  return {
      group("partners", "Sell spare capacity through other operators",
            {{"add",
              "Offer spare capacity to another operator, and print its key",
              {argument("NAME", "For the organisation that is made for it"),
               {"--offer", "ID", "An offer of pods with whole GPUs", kRequired},
               {"--floor", "PRICE", "What it pays for a GPU-hour", kRequired},
               {"--gpus", "N", "The most that it may have at once", kRequired},
               region_option(),
               json_flag()},
              as(kSide, &add_a_partner),
              "Your own customers' orders displace its leases."},
             {"ls",
              "List partners",
              {json_flag()},
              as(kSide,
                 [](Api& api, const Given& given) {
                   return show_list(given, api.list<Partner>("/operator/v1/partners"),
                                    kPartnerHeading, "There are no partners.", &partner_row);
                 })},
             {"set",
              "Change a partner's floor, or stop selling to it",
              {org_argument(), {"--floor", "PRICE", "For new leases"}, on_sale, json_flag()},
              as(kSide,
                 [](Api& api, const Given& given) -> Result<> {
                   return show_row(given,
                                   api.send<Partner>(
                                       "PATCH", path_to("/operator/v1/partners", given.text("ORG")),
                                       protocol::PartnerChange{TRY(given.get<Money>("--floor")),
                                                               TRY(given.get<bool>("--on-sale"))}),
                                   kPartnerHeading, &partner_row);
                 })}}),
      group("sources", "Sell other operators' spare capacity here",
            {{"add",
              "List another operator's spare capacity",
              {argument("NAME", "As buyers will see it"),
               {"--url", "URL", "Its tenant listener", kRequired},
               {"--key-file", "FILE", "Holds the key that it made for you; - for standard input",
                kRequired},
               {"--markup", "PERCENT", "Added to its floor", kRequired},
               {"--authority", "FILE", "Its CA, if this server does not trust that"},
               json_flag()},
              as(kSide, &add_a_source)},
             {"ls",
              "List sources, and whether their invoices agree with your records",
              {json_flag()},
              as(kSide,
                 [](Api& api, const Given& given) {
                   return show_list(given, api.list<Source>("/operator/v1/sources"), kSourceHeading,
                                    "There are no sources.", &source_row);
                 })},
             {"set",
              "Change a source's markup or key, or stop selling it",
              {org_argument(),
               {"--markup", "PERCENT", "For new leases"},
               {"--key-file", "FILE", "Holds a new key"},
               on_sale,
               json_flag()},
              as(kSide, [](Api& api, const Given& given) -> Result<> {
                return show_row(given,
                                api.send<Source>(
                                    "PATCH", path_to("/operator/v1/sources", given.text("ORG")),
                                    protocol::SourceChange{TRY(given.get<Percent>("--markup")),
                                                           TRY(given.get<bool>("--on-sale")),
                                                           TRY(text_in_file(given, "--key-file"))}),
                                kSourceHeading, &source_row);
              })}})};
}

}  // namespace sublet::cli

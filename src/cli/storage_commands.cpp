// sublet storage and wipes
#include "cli/owned_commands.hpp"
#include "protocol/services.hpp"
#include "protocol/wipes.hpp"

namespace sublet::cli {
namespace {

using protocol::Page;
using protocol::ServicePrice;

const Row kServiceHeading{"SERVICE", "PRICE", "FOR ONE"};

Row service_row(const ServicePrice& each) {
  return {std::string(name_of(each.service)), each.price.text(), each.unit};
}

void print_storage_classes(const Page<protocol::StorageClass>& classes) {
  std::vector<Row> rows;
  for (const protocol::StorageClass& each : classes.items) {
    rows.push_back({std::string(name_of(each.id)), "Price",
                    !each.available ? "This cloud does not have it."
                    : each.price    ? fmt::format("{} a GiB-month", *each.price)
                                    : "As the lease's offer says."});
    if (each.available)
      rows.insert(rows.end(), {{"", "Durability", each.durability},
                               {"", "Backup", each.backup},
                               {"", "Encryption", each.encryption}});
  }
  print_rows(rows);
}

void print_wipes(const Page<protocol::WipeReceipt>& receipts) {
  if (receipts.items.empty()) tell("There are no wipe receipts.");
  for (const protocol::WipeReceipt& receipt : receipts.items) {
    print_line(fmt::format("{} ({}), at {} UTC: {}", receipt.name, receipt.subject,
                           clock_time(receipt.at), name_of(receipt.result)));
    for (const protocol::Erasure& erasure : receipt.erasures) {
      print_line(fmt::format("  {:<11}  {}", name_of(erasure.result), erasure.thing));
      print_line(fmt::format("  {:<11}  {}", "", erasure.method));
    }
  }
}

Result<> list_wipes(Api& api, const Given& given, Role side) {
  net::Form query = query_from(given, {"org", "result"});
  if (given.has("NAME")) query["subject"] = given.text("NAME");
  return show(given,
              api.list<protocol::WipeReceipt>(v1(side, "/wipe-receipts?") + net::encode(query)),
              &print_wipes);
}

Result<> set_service_price(Api& api, const Given& given) {
  return show_row(
      given,
      api.send<ServicePrice>("PUT", "/operator/v1/service-prices",
                             ServicePrice{*TRY(given.get<protocol::ServiceKind>("SERVICE")),
                                          *TRY(given.get<Money>("PRICE")), given.text("UNIT")}),
      kServiceHeading, &service_row);
}

}  // namespace

std::vector<Command> storage_commands(Role side) {
  std::vector<Option> filters{{"NAME", "", "A lease, a volume or a bucket"},
                              {"--result", "RESULT", "erased, unconfirmed or failed"},
                              json_flag()};
  if (side == Role::operator_) filters.push_back({"--org", "ORG", "Only this customer's"});
  Command storage = group(
      "storage", "See what storage and addresses promise and cost",
      {{"classes",
        "Show each class's durability, backup and encryption",
        {json_flag()},
        as(side,
           [side](Api& api, const Given& given) {
             return show(given, api.get<Page<protocol::StorageClass>>(v1(side, "/storage-classes")),
                         &print_storage_classes);
           })},
       {"prices",
        "List the prices of storage and addresses",
        {json_flag()},
        as(side, [side](Api& api, const Given& given) {
          return show_list(given, api.get<Page<ServicePrice>>(v1(side, "/service-prices")),
                           kServiceHeading, "", &service_row);
        })}});
  if (side == Role::operator_)
    storage.children.push_back({"set-price",
                                "Set one of those prices",
                                {argument("SERVICE", "From `sublet admin storage prices`"),
                                 argument("PRICE", "Such as 0.07"),
                                 argument("UNIT", "GiB-month, or address-hour"), json_flag()},
                                as(side, &set_service_price),
                                "What customers already hold pays it from the next slice."});
  return {
      volumes_command(side),
      buckets_command(side),
      storage,
      {"wipes", "Show what was erased when something was given back", filters,
       as(side, [side](Api& api, const Given& given) { return list_wipes(api, given, side); })}};
}

}  // namespace sublet::cli

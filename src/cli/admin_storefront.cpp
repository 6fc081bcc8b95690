// sublet admin: the brand, sign-ups, templates, support tiers and mail.
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "protocol/accounts.hpp"
#include "protocol/storefront.hpp"
#include "protocol/support.hpp"
#include "protocol/templates.hpp"

namespace sublet::cli {
namespace {

constexpr Role kStaff = Role::operator_;

template <class T>
void print_json(const T& value) {
  fmt::print("{}\n", json::indent(json::print(value)));
}

template <class T>
Result<T> read_document(const Given& given) {
  return about(given.text("FILE"),
               json::parse<T>(TRY(read_input(given.text("FILE"))), json::Reading::request));
}

Result<> set_brand(Api& api, const Given& given) {
  protocol::Brand brand = TRY(api.get<protocol::Storefront>("/operator/v1/storefront")).brand;
  const std::string before = json::print(brand);
  brand.name = TRY(given.get("--name")).value_or(brand.name);
  brand.colour = TRY(given.get("--colour")).value_or(brand.colour);
  for (const auto& [option, field] : {std::pair{"--tagline", &brand.tagline},
                                      {"--legal-name", &brand.legal_name},
                                      {"--support-email", &brand.support_email},
                                      {"--invoice-terms", &brand.invoice_terms}}) {
    if (given.has(option)) *field = given.text(option);
  }
  if (const auto file = TRY(given.get("--terms"))) {
    brand.terms = TRY(read_input(*file));
    if (text::trim(*brand.terms).empty())
      return invalid("{} is empty; remove the terms in the console if you mean to", *file);
    if (text::to_valid_utf8(*brand.terms) != *brand.terms)
      return invalid("{} is not plain text; save it as UTF-8", *file);
  }
  if (given.has("--logo")) {
    const auto bytes = host::read_file(given.text("--logo"), 512 * kKiB);
    if (!bytes) return invalid("{}", bytes.error().detail);
    TRY(api.send<protocol::Nothing>("PUT", "/operator/v1/logo",
                                    protocol::Logo{crypto::to_base64(*bytes)}));
  }
  print_json(json::print(brand) == before
                 ? brand
                 : TRY(api.send<protocol::Brand>("PUT", "/operator/v1/brand", brand)));
  return {};
}

Result<> set_sign_ups(Api& api, const Given& given) {
  const std::string path = "/operator/v1/sign-up-policy";
  auto policy = TRY(api.get<protocol::SignUpPolicy>(path));
  const std::string before = json::print(policy);
  policy.mode = TRY(given.get<protocol::SignUpMode>("--mode")).value_or(policy.mode);
  policy.quota.gpus = TRY(given.get<int64_t>("--gpus")).value_or(policy.quota.gpus);
  policy.quota.leases = TRY(given.get<int64_t>("--leases")).value_or(policy.quota.leases);
  if (given.has("--spend-per-hour"))
    policy.quota.spend_per_hour = TRY(given.get<Money>("--spend-per-hour"));
  print_json(json::print(policy) == before
                 ? policy
                 : TRY(api.send<protocol::SignUpPolicy>("PUT", path, policy)));
  return {};
}

// For things that are edited as whole JSON documents.
template <class T>
Command document_commands(std::string name, std::string summary, const std::string& path) {
  const Option id = argument("ID", "Its id");
  return group(
      std::move(name), std::move(summary),
      {{"ls",
        "List them",
        {json_flag()},
        as(kStaff,
           [=](Api& api, const Given& given) {
             return show_list(given, api.list<T>(path), {"ID", "NAME"}, "There are none.",
                              [](const T& each) -> Row { return {each.id, each.name}; });
           })},
       {"show",
        "Print one as JSON",
        {id},
        as(kStaff,
           [=](Api& api, const Given& given) -> Result<> {
             const auto all = TRY(api.list<T>(path)).items;
             const auto found = std::ranges::find(all, given.text("ID"), &T::id);
             if (found == all.end()) return not_found("there is none with that id");
             print_json(*found);
             return {};
           })},
       {"put",
        "Create or replace one",
        {argument("FILE", "JSON as `show` prints it, or - for standard input"), json_flag()},
        as(kStaff,
           [=](Api& api, const Given& given) -> Result<> {
             const T wanted = TRY(read_document<T>(given));
             const bool exists =
                 std::ranges::count(TRY(api.list<T>(path)).items, wanted.id, &T::id) > 0;
             return show(given,
                         api.send<T>(exists ? "PUT" : "POST",
                                     exists ? path_to(path, wanted.id) : path, wanted),
                         [](const T& saved) { print_line(fmt::format("Saved {}.", saved.id)); });
           })},
       {"rm", "Remove one", {id, json_flag()}, as(kStaff, [=](Api& api, const Given& given) {
          return show(given, api.remove<T>(path_to(path, given.text("ID"))),
                      [](const T&) { print_line("Removed."); });
        })}});
}

Command mail_commands() {
  using protocol::Mail;
  return group(
      "mail", "Read the outbox, and test the mail server",
      {{"ls",
        "List the newest mail",
        {json_flag()},
        as(kStaff,
           [](Api& api, const Given& given) {
             return show_list(given,
                              api.get<protocol::Page<Mail>>("/operator/v1/mail?newest_first=true"),
                              {"TIME (UTC)", "TO", "SUBJECT", "STATE"}, "The outbox is empty.",
                              [](const Mail& mail) -> Row {
                                return {clock_time(mail.created_at), mail.to, mail.subject,
                                        mail.link.value_or(describe_progress(mail.progress))};
                              });
           })},
       {"test",
        "Send a test mail",
        {argument("EMAIL", "Where to"), json_flag()},
        as(kStaff, [](Api& api, const Given& given) {
          return show(
              given,
              api.send<Mail>("POST", "/operator/v1/mail/test",
                             protocol::ResetRequest{given.text("EMAIL")}),
              [](const Mail&) { print_line("Queued. `sublet admin mail ls` shows how it went."); });
        })}});
}

}  // namespace

std::vector<Command> admin_storefront_commands() {
  return {{"brand",
           "Show or change the name, logo, colour and terms",
           {{"--name", "NAME", "The cloud's name"},
            {"--colour", "HEX", "Such as '#2563eb'"},
            {"--logo", "FILE", "A PNG, JPEG, WebP or SVG of up to 256 KiB"},
            {"--tagline", "TEXT", "For the storefront"},
            {"--legal-name", "NAME", "The issuer on invoices"},
            {"--support-email", "EMAIL", "Where replies to mail go"},
            {"--terms", "FILE", "Plain text, accepted at sign-up"},
            {"--invoice-terms", "TEXT", "Printed on new invoices"}},
           as(kStaff, &set_brand)},
          {"sign-ups",
           "Show or change who may sign up, and their first limits",
           {{"--mode", "MODE", "open, approval or closed"},
            {"--gpus", "N", "The most GPUs at once"},
            {"--leases", "N", "The most leases at once"},
            {"--spend-per-hour", "AMOUNT", "The most that running leases may cost"}},
           as(kStaff, &set_sign_ups)},
          document_commands<protocol::Template>(
              "templates", "Set the templates that pods start from", "/operator/v1/templates"),
          document_commands<protocol::SupportTier>("tiers", "Set the support tiers",
                                                   "/operator/v1/support-tiers"),
          mail_commands()};
}

}  // namespace sublet::cli

// What the operator shows to the public, and the settings behind it.
#pragma once

#include "protocol/identity.hpp"

namespace sublet::protocol {

struct Brand {
  std::string name;
  std::string colour;
  std::optional<std::string> tagline;
  std::optional<std::string> legal_name;
  std::optional<std::string> support_email;
  std::optional<std::string> terms;
  std::optional<std::string> invoice_terms;

  static constexpr Note kNotes[] = {
      {"colour", "Such as `#2563eb`."},
      {"legal_name", "The issuer on invoices; `name` unless given."},
      {"terms", "Plain text of up to 100 KiB, accepted at sign-up."},
      {"invoice_terms", "Plain text of up to 2,000 bytes, frozen into each new invoice."}};
};
SUBLET_RECORD(Brand, name, colour, tagline, legal_name, support_email, terms, invoice_terms)

struct Logo {
  std::optional<std::string> base64;

  static constexpr Note kNotes[] = {
      {"base64", "A PNG, JPEG, WebP or SVG file of up to 256 KiB. Null removes the logo."}};
};
SUBLET_RECORD(Logo, base64)

struct LogoQuery {
  std::optional<std::string> version;

  static constexpr Note kNotes[] = {{"version", "Lets the reply be cached."}};
};
SUBLET_RECORD(LogoQuery, version)

SUBLET_ENUM(SignUpMode, open, approval, closed)

struct SignUpPolicy {
  SignUpMode mode = SignUpMode::approval;
  Quota quota{2, 4, *Money::parse("10")};

  static constexpr Note kNotes[] = {
      {"mode", "With `approval`, a new organisation cannot order until staff approve it."},
      {"quota", "What an organisation that signs itself up starts with."}};
};
SUBLET_RECORD(SignUpPolicy, mode, quota)

struct Storefront {
  Brand brand;
  std::optional<std::string> logo_url;
  std::string currency;
  int currency_decimals = 2;
  SignUpMode sign_up{};
  std::optional<std::string> oidc_provider;
  bool sends_mail = false;
  bool has_port_links = false;
  std::string url;
  bool takes_cards = false;

  static constexpr Note kNotes[] = {
      {"takes_cards", "Whether customers can pay through Stripe Checkout."},
      {"oidc_provider", "The name of this listener's OpenID Connect provider, if it has one."},
      {"sends_mail", "If not, mail waits in the operator console's outbox."},
      {"has_port_links", "Whether a domain is set up for links to pods' HTTP ports."},
      {"url", "Where tenants reach the storefront and the API."}};
};
SUBLET_RECORD(Storefront, brand, logo_url, currency, currency_decimals, sign_up, oidc_provider,
              sends_mail, has_port_links, url, takes_cards)

struct Overview {
  bool has_brand = false;
  int64_t staff = 0;
  int64_t offers_on_sale = 0;
  int64_t nodes_on_sale = 0;
  int64_t organisations = 0;
  int64_t pending_organisations = 0;
  int64_t live_leases = 0;
  bool has_sold = false;
  Money revenue_per_hour;
  int64_t open_tickets = 0;
  int64_t undelivered_mail = 0;
  int64_t queued_orders = 0;
  int64_t reservations_at_risk = 0;
  int64_t repairs_for_staff = 0;
  bool automation_halted = false;
  std::optional<Time> simulated_until;

  static constexpr Note kNotes[] = {
      {"has_sold", "Whether any lease has ever been active."},
      {"revenue_per_hour", "The price of the active leases."},
      {"repairs_for_staff", "Repairs that wait for a person."},
      {"simulated_until", "All that the database holds from before this was simulated."}};
};
SUBLET_RECORD(Overview, has_brand, staff, offers_on_sale, nodes_on_sale, organisations,
              pending_organisations, live_leases, has_sold, revenue_per_hour, open_tickets,
              undelivered_mail, queued_orders, reservations_at_risk, repairs_for_staff,
              automation_halted, simulated_until)

}  // namespace sublet::protocol

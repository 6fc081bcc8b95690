#include "control/storefront/settings.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/identity/organisations.hpp"

namespace sublet::control::storefront {
namespace {

constexpr size_t kMostLogoBytes = 256 * kKiB;

Result<std::optional<std::string>> stored(Tx& tx, std::string_view name) {
  auto values = TRY(tx.select<std::string>("SELECT value FROM settings WHERE name = ?", name));
  if (values.empty() || values.front().empty()) return std::nullopt;
  return std::move(values.front());
}

Result<> put(Tx& tx, std::string_view name, const std::string& value) {
  TRY(
      tx.execute("INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE "
                 "SET value = excluded.value",
                 name, value));
  return {};
}

// Browsers do not break a line at a lone carriage return.
std::string with_plain_line_ends(std::string_view given) {
  std::string plain;
  for (char before = 0; const char c : text::trim(given)) {
    if (std::exchange(before, c) != '\r' || c != '\n') plain += c == '\r' ? '\n' : c;
  }
  return plain;
}

// By its content, since that is what a browser would go by.
std::optional<std::string> media_type_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.size() > 12 && bytes.starts_with("RIFF") && bytes.substr(8).starts_with("WEBP"))
    return "image/webp";
  const std::string markup = text::from_saved_file(bytes);
  if (text::trim(markup).starts_with('<') && markup.contains("<svg") &&
      !text::lower(markup).contains("<html"))
    return "image/svg+xml";
  return std::nullopt;
}

}  // namespace

Result<protocol::Brand> brand(Tx& tx, const BillingPolicy& billing) {
  const auto saved = TRY(stored(tx, "brand"));
  return saved ? json::parse<protocol::Brand>(*saved) : protocol::Brand{billing.issuer, "#2563eb"};
}

Result<bool> has_brand(Tx& tx) { return TRY(stored(tx, "brand")).has_value(); }

Result<> set_brand(Tx& tx, protocol::Brand brand) {
  for (auto* field : {&brand.tagline, &brand.legal_name, &brand.support_email, &brand.terms,
                      &brand.invoice_terms}) {
    if (*field) *field = with_plain_line_ends(**field);
    if (*field == "") field->reset();
  }
  brand.name = std::string(text::trim(brand.name));
  brand.colour = text::lower(text::trim(brand.colour));
  TRY(about("name", check_label(brand.name)));
  if (!brand.colour.starts_with('#') || !text::is_hex(brand.colour.substr(1), 6)) {
    return invalid("colour: write it like #2563eb");
  }
  if (brand.tagline) TRY(about("tagline", check_label(*brand.tagline)));
  if (brand.legal_name) TRY(about("legal_name", check_label(*brand.legal_name)));
  if (brand.support_email)
    brand.support_email = TRY(about("support_email", mail_address(*brand.support_email)));
  if (brand.terms) TRY(about("terms", check_prose(*brand.terms, 100 * kKiB)));
  if (brand.invoice_terms) TRY(about("invoice_terms", check_prose(*brand.invoice_terms, 2000)));
  return put(tx, "brand", json::print(brand));
}

Result<Image> logo(Tx& tx) {
  const auto saved = TRY(stored(tx, "logo"));
  if (!saved) return not_found("the operator has set no logo");
  std::string bytes = *crypto::from_base64(*saved);
  return Image{*media_type_of(bytes), std::move(bytes)};
}

Result<std::optional<std::string>> logo_path(Tx& tx, std::string_view api_prefix) {
  const auto version = TRY(stored(tx, "logo_version"));
  if (!version) return std::nullopt;
  return fmt::format("{}/logo?version={}", api_prefix, *version);
}

Result<> set_logo(Tx& tx, const protocol::Logo& logo) {
  const auto bytes = crypto::from_base64(logo.base64.value_or(""));
  if (!bytes) return invalid("base64: this is not base64");
  if (bytes->size() > kMostLogoBytes)
    return invalid("base64: the file is over {}", describe_size(kMostLogoBytes));
  if (logo.base64 && !media_type_of(*bytes))
    return invalid("base64: the file is not a PNG, JPEG, WebP or SVG image");
  TRY(put(tx, "logo_version", logo.base64 ? crypto::sha256_hex(*bytes).substr(0, 16) : ""));
  return put(tx, "logo", logo.base64.value_or(""));
}

Result<protocol::SignUpPolicy> sign_up_policy(Tx& tx) {
  const auto saved = TRY(stored(tx, "sign_up"));
  return saved ? json::parse<protocol::SignUpPolicy>(*saved) : protocol::SignUpPolicy();
}

Result<> set_sign_up_policy(Tx& tx, const protocol::SignUpPolicy& policy) {
  if (Result<> checked = identity::check(policy.quota); !checked)
    return invalid("quota.{}", checked.error().detail);
  return put(tx, "sign_up", json::print(policy));
}

}  // namespace sublet::control::storefront

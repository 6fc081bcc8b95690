#include "control/notifications/letter.hpp"

#include "base/escaping.hpp"
#include "base/text.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::notifications {
namespace {

constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en"><body style="margin:0;padding:24px;background:#f4f5f7;font:15px/1.5 system-ui,sans-serif;color:#1a1d23">
<div style="max-width:560px;margin:auto;background:#fff;border-top:4px solid {colour};border-radius:6px;padding:28px">
<p style="margin:0 0 20px;font-size:18px;font-weight:600">{logo}{name}</p>
<h1 style="font-size:20px;margin:0 0 12px">{subject}</h1>
{paragraphs}<p style="margin:24px 0 0"><a href="{link}" style="display:inline-block;padding:10px 18px;border-radius:6px;background:{colour};color:{ink};text-decoration:none;font-weight:600">{button}</a></p>
</div>
<p style="max-width:560px;margin:16px auto;font-size:13px;color:#565d6b">{footer}</p>
</body></html>
)";

// Black or white, whichever reads better on the colour.
std::string_view ink_on(std::string_view colour) {
  const auto part = [&](size_t at) {
    return text::to_integer(colour.substr(at, 2), 16).value_or(0);
  };
  return 299 * part(1) + 587 * part(3) + 114 * part(5) > 140'000 ? "#000" : "#fff";
}

}  // namespace

Result<std::string> link_of(const Letter& letter, const Site& site, const crypto::Sealer& sealer) {
  return site.url_for(letter.for_staff) + letter.path +
         (letter.sealed_token ? "#" + TRY(sealer.open(*letter.sealed_token)) : "");
}

Result<connectors::Envelope> lay_out(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                     const Letter& letter) {
  using text::html;
  const protocol::Brand brand = TRY(storefront::brand(tx, policy.billing));
  const std::string link = TRY(link_of(letter, policy.site, sealer));
  const std::string terms = policy.site.tenant_url + "/terms";
  const auto logo = TRY(storefront::logo_path(tx, policy.site.tenant_url + "/v1"));
  const std::string sender = brand.legal_name.value_or(brand.name);
  std::string paragraphs;
  for (const std::string& paragraph : letter.paragraphs)
    paragraphs += fmt::format("<p style=\"white-space:pre-wrap\">{}</p>\n", html(paragraph));
  return connectors::Envelope{
      .from_name = brand.name,
      .reply_to = brand.support_email,
      .subject = letter.subject,
      .text = fmt::format("{}\n\n{}: {}\n\n-- \n{}\n{}", text::join(letter.paragraphs, "\n\n"),
                          letter.button, link, sender, brand.terms ? "Terms: " + terms + "\n" : ""),
      .html = fmt::format(
          fmt::runtime(kPage), fmt::arg("colour", brand.colour),
          fmt::arg("ink", ink_on(brand.colour)),
          fmt::arg(
              "logo",
              logo
                  ? fmt::format(
                        R"(<img src="{}" alt="" height="28" style="vertical-align:middle;margin-right:10px">)",
                        html(*logo))
                  : ""),
          fmt::arg("name", html(brand.name)), fmt::arg("subject", html(letter.subject)),
          fmt::arg("paragraphs", paragraphs), fmt::arg("link", html(link)),
          fmt::arg("button", html(letter.button)),
          fmt::arg("footer",
                   html(sender) + (brand.terms ? fmt::format(R"( &middot; <a href="{}">Terms</a>)",
                                                             html(terms))
                                               : "")))};
}

}  // namespace sublet::control::notifications

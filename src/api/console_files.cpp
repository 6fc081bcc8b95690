#include "api/console_files.hpp"

#include "base/crypto.hpp"
#include "base/text.hpp"

namespace sublet::api {

ConsoleFiles ConsoleFiles::in_pack(std::string_view pack) {
  const auto take = [&](size_t count) {
    return std::exchange(pack, pack.substr(count)).substr(0, count);
  };
  std::map<std::string_view, std::string_view> files;
  while (!pack.empty()) {
    const std::string_view name = text::trim(take(pack.find('\n') + 1));
    files[name] = take(*text::to_integer(text::trim(take(pack.find('\n') + 1))));
  }
  return ConsoleFiles([files](const std::string& name) {
    return files.contains(name) ? std::optional<std::string>(files.at(name)) : std::nullopt;
  });
}

std::optional<net::Response> ConsoleFiles::serve(const net::Request& request,
                                                 const net::Target& target, bool for_staff) const {
  const std::vector<std::string>& path = target.path;
  if (!read_ || path.size() < 2 || path[1] == "v1" || path[1] == "operator" || path[1] == "agent")
    return std::nullopt;
  if (path[1] == "assets") return path.size() == 3 ? asset(request, path[2]) : std::nullopt;
  // A program that has a route wrong is better served by a problem than by a page.
  const bool wants_page = request.target == "/" || request.header("accept").contains("text/html");
  return wants_page ? page(for_staff) : std::nullopt;
}

std::optional<net::Response> ConsoleFiles::asset(const net::Request& request,
                                                 const std::string& name) const {
  if (!text::is_word(name, "._-") || !(name.ends_with(".js") || name.ends_with(".css")))
    return std::nullopt;
  // Each name holds a hash of its content.
  net::Response response{
      .headers = {{"content-type", name.ends_with(".js") ? "text/javascript; charset=utf-8"
                                                         : "text/css; charset=utf-8"},
                  {"cache-control", "public, max-age=31536000, immutable"},
                  {"vary", "accept-encoding"}}};
  std::optional<std::string> body;
  // Brotli is the smaller, but browsers take it only over HTTPS or loopback.
  for (const auto& [encoding, suffix] : {std::pair{"br", ".br"}, std::pair{"gzip", ".gz"}}) {
    if (body || !request.header("accept-encoding").contains(encoding)) continue;
    body = read_("assets/" + name + suffix);
    if (body) response.headers["content-encoding"] = encoding;
  }
  if (!body) body = read_("assets/" + name);
  if (!body) return std::nullopt;
  response.body = *std::move(body);
  return response;
}

std::optional<net::Response> ConsoleFiles::page(bool for_staff) const {
  constexpr std::string_view kPlaceholder = "__CSP_NONCE__";
  auto html = read_(for_staff ? "operator.html" : "tenant.html");
  if (!html) return std::nullopt;
  const std::string nonce = SystemRandom().token(26);
  for (size_t at = 0; (at = html->find(kPlaceholder, at)) != std::string::npos;)
    html->replace(at, kPlaceholder.size(), nonce);
  return net::Response{
      .headers =
          {{"content-type", "text/html; charset=utf-8"},
           {"content-security-policy",
            fmt::format(
                "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src "
                "'self' data:; "
                "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
                nonce)},
           {"cross-origin-opener-policy", "same-origin"},
           {"referrer-policy", "same-origin"}},
      .body = *std::move(html)};
}

}  // namespace sublet::api

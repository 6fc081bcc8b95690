// Request targets, URLs and cookies.
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"
#include "net/cookies.hpp"
#include "net/url.hpp"

namespace sublet::fuzz {
namespace {

std::string target_text(const net::Target& target) {
  std::vector<std::string> parts;
  parts.reserve(target.path.size());
  for (const std::string& part : target.path) parts.push_back(net::percent_encode(part));
  return text::join(parts, "/") + "?" + net::encode(target.query);
}

void check_target(std::string_view input) {
  const auto target = net::parse_target(input);
  if (!target) return expect_fit_to_show(target.error());
  const auto again = net::parse_target(target_text(*target));
  expect(again && again->path == target->path && again->query == target->query,
         "a target reads back");
  for (const std::string& part : target->path)
    expect_same(part, text::to_valid_utf8(part), "a path is text with no NUL");
}

void check_url(std::string_view input) {
  if (net::is_own_path(input)) {
    const auto led_to = net::Url::parse_http(fmt::format("https://own.test{}", input));
    expect(!led_to || led_to->origin() == "https://own.test", "an own path keeps the origin");
  }
  const auto url = net::Url::parse_http(input);
  if (!url) return expect_fit_to_show(url.error());
  const auto again = net::Url::parse_http(url->origin());
  expect(!again || (again->host == url->host && again->port == url->port),
         "an origin never names another server");
}

const Fuzzer kUrls("urls", 12000, [](std::string_view input) {
  check_target(input);
  check_url(input);
});

const Fuzzer kCookies("cookies", 5000, [](std::string_view input) {
  const net::Cookie cookie("session", input.size() % 2 == 0), other("theme", false);
  const net::Request request{.headers = {{"cookie", std::string(input)}}};
  const net::Request passed_on{.headers = {{"cookie", cookie.others_in(request)}}};
  expect(!cookie.in(request).contains(';'), "a value ends where the next cookie begins");
  expect(cookie.in(passed_on).empty(), "our cookie is not passed on");
  expect_same(other.in(passed_on), other.in(request), "the others are passed on");
});

}  // namespace
}  // namespace sublet::fuzz

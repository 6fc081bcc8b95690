#include "net/cookies.hpp"

#include "base/text.hpp"

namespace sublet::net {

bool Cookie::is_in(std::string_view pair) const {
  return text::trim(pair).starts_with(name_ + "=");
}

std::string_view Cookie::in(const Request& request) const {
  for (const std::string_view pair : text::split(request.header("cookie"), ';')) {
    if (is_in(pair)) return text::trim(pair).substr(name_.size() + 1);
  }
  return {};
}

std::string Cookie::others_in(const Request& request) const {
  std::vector<std::string> others;
  for (const std::string_view pair : text::split(request.header("cookie"), ';')) {
    if (!is_in(pair)) others.emplace_back(text::trim(pair));
  }
  return text::join(others, "; ");
}

void Cookie::set(Response& response, std::string_view value, Duration life) const {
  response.cookies[name_] = fmt::format("{}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", value,
                                        life / 1s, secure_ ? "; Secure" : "");
}

}  // namespace sublet::net

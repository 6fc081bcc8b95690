#include "net/http.hpp"

#include <boost/beast/http/status.hpp>

#include <algorithm>

#include "base/text.hpp"

namespace sublet::net {
namespace {

Result<std::string> percent_decode(std::string_view encoded, char plus = ' ') {
  std::string plain;
  for (size_t i = 0; i < encoded.size(); ++i) {
    if (encoded[i] != '%') {
      plain += encoded[i] == '+' ? plus : encoded[i];
      continue;
    }
    const std::string_view digits = encoded.substr(i + 1, 2);
    const auto byte = text::to_integer(digits, 16);
    if (digits.size() != 2 || !text::is_word(digits) || !byte) {
      return invalid("the URL has a % that two hexadecimal digits do not follow");
    }
    plain += static_cast<char>(*byte);
    i += 2;
  }
  if (text::to_valid_utf8(plain) != plain) return invalid("the URL is not UTF-8 text");
  return plain;
}

}  // namespace

Result<Target> parse_target(std::string_view target) {
  const size_t mark = target.find('?');
  Target parsed;
  for (const std::string_view part : text::split(target.substr(0, mark), '/')) {
    parsed.path.push_back(TRY(percent_decode(part, '+')));
  }
  if (mark == std::string_view::npos) return parsed;
  for (const std::string_view pair : text::split(target.substr(mark + 1), '&')) {
    if (pair.empty()) continue;
    const size_t equals = std::min(pair.find('='), pair.size());
    std::string value = TRY(percent_decode(pair.substr(std::min(equals + 1, pair.size()))));
    parsed.query[TRY(percent_decode(pair.substr(0, equals)))] = std::move(value);
  }
  return parsed;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char& c : text) {
    const std::string_view one(&c, 1);
    encoded += text::is_word(one, "-._~") ? std::string(one)
                                          : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string encode(const Form& form) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : form)
    pairs.push_back(percent_encode(name) + "=" + percent_encode(value));
  return text::join(pairs, "&");
}

bool is_own_path(std::string_view path) {
  return path.size() <= 2000 && path.starts_with('/') && !path.starts_with("//") &&
         std::ranges::all_of(path, [](char c) { return c > ' ' && c < 127 && c != '\\'; });
}

std::string_view reason_phrase(int status) {
  namespace http = boost::beast::http;
  return http::obsolete_reason(http::int_to_status(status));
}

}  // namespace sublet::net

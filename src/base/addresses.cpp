#include "base/addresses.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.hpp"

namespace sublet {
namespace {

using Bits = unsigned __int128;
using Octets = std::array<unsigned char, 16>;

Bits mask(int bits) { return bits == 0 ? 0 : ~Bits{0} << (128 - bits); }

std::optional<int> parse_port(std::string_view text) {
  const auto port = text::to_integer(text::trim(text));
  if (!port || *port < 0 || *port > 65535) return std::nullopt;
  return static_cast<int>(*port);
}

}  // namespace

Result<IpRange> IpRange::parse(std::string_view text) {
  const auto parts = text::split(text, '/');
  const bool v6 = text.contains(':');
  const int width = v6 ? 128 : 32;
  const auto bits = parts.size() == 2 ? text::to_integer(parts[1]) : width;
  Octets octets{};
  // inet_pton stops at a NUL, and would take a bare "10" after the prefix for a group of IPv6.
  const bool is_plain = text::is_word(parts[0], ".:") && (v6 || parts[0].contains('.'));
  if (!is_plain || parts.size() > 2 || !bits || *bits < 0 || *bits > width ||
      inet_pton(AF_INET6, fmt::format("{}{}", v6 ? "" : "::ffff:", parts[0]).c_str(),
                octets.data()) != 1) {
    return invalid("\"{}\" is not an address or a range; write it like 192.0.2.7 or 10.0.0.0/8",
                   text::printable(text));
  }
  IpRange range;
  for (const unsigned char octet : octets) range.first_ = range.first_ << 8 | octet;
  range.bits_ = static_cast<int>(*bits) + 128 - width;
  range.first_ &= mask(range.bits_);
  return range;
}

std::optional<IpRange> IpRange::of_socket(const sockaddr& address) {
  const void* bytes = &reinterpret_cast<const sockaddr_in&>(address).sin_addr;
  if (address.sa_family == AF_INET6)
    bytes = &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (inet_ntop(address.sa_family, bytes, text.data(), text.size()) == nullptr) return std::nullopt;
  return *parse(text.data());
}

std::string IpRange::text() const {
  Octets octets{};
  for (size_t i = 0; i < octets.size(); ++i) octets[i] = first_ >> (8 * (15 - i)) & 0xFF;
  std::array<char, INET6_ADDRSTRLEN> address{};
  inet_ntop(is_v4() ? AF_INET : AF_INET6, &octets[is_v4() ? 12 : 0], address.data(),
            address.size());
  if (bits_ == 128) return address.data();
  return fmt::format("{}/{}", address.data(), prefix_length());
}

bool IpRange::is_v4() const { return bits_ >= 96 && first_ >> 32 == 0xFFFF; }

bool IpRange::contains(const IpRange& other) const {
  return other.bits_ >= bits_ && (other.first_ & mask(bits_)) == first_;
}

IpRange IpRange::at(int64_t index) const {
  IpRange address;
  address.first_ = first_ + index;
  return address;
}

bool any_contains(std::span<const IpRange> ranges, const IpRange& address) {
  return std::ranges::any_of(ranges, [&](const IpRange& range) { return range.contains(address); });
}

bool is_loopback(std::string_view host) {
  const auto address = IpRange::parse(host);
  if (!address) return host == "localhost";
  return IpRange::parse("127.0.0.0/8")->contains(*address) || address->text() == "::1";
}

std::span<const IpRange> unroutable_ranges() {
  static const std::vector<IpRange> ranges = [] {
    std::vector<IpRange> all;
    for (const char* range :
         {"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
          "172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3",
          "::/96", "64:ff9b::/32", "2001::/32", "2002::/16", "fc00::/7", "fe80::/9", "ff00::/8"}) {
      all.push_back(*IpRange::parse(range));
    }
    return all;
  }();
  return ranges;
}

Result<PortRange> PortRange::parse(std::string_view text) {
  const auto parts = text::split(text, '-');
  const auto first = parse_port(parts.front());
  const auto last = parse_port(parts.back());
  if (parts.size() != 2 || !first || !last || *first == 0 || *first > *last) {
    return invalid("\"{}\" is not a range of ports; write it like 20000-20999",
                   text::printable(text));
  }
  return PortRange{*first, *last};
}

Result<Endpoint> Endpoint::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto port = parse_port(text.substr(colon + 1));
  if (colon == std::string_view::npos || !port || !check_host(host)) {
    return invalid("\"{}\" is not an address and port; write it like 0.0.0.0:8470",
                   text::printable(text));
  }
  return Endpoint{std::string(host), *port};
}

std::string Endpoint::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Result<> check_host(std::string_view host) {
  const bool name = host.size() <= 253 && text::is_word(host, "-.") && !host.starts_with('-');
  if (name || (!host.contains('/') && IpRange::parse(host))) return {};
  return invalid("\"{}\" is not a host name or an address; leave out any scheme or port",
                 text::printable(host));
}

Result<std::string> mail_address(std::string_view typed) {
  std::string address = text::lower(typed);
  // Copying from a page or a document brings these along unseen.
  for (const std::string_view space : {"\u00A0", "\u200B", "\u3000", "\uFEFF"}) {
    for (size_t at = 0; (at = address.find(space)) != std::string::npos;)
      address.replace(at, space.size(), " ");
  }
  address = std::string(text::trim(address));
  const auto parts = text::split(address, '@');
  if (parts.size() == 2 && address.size() <= 254 &&
      text::is_word(parts[0], ".!#$%&'*+/=?^_`{|}~-") && text::is_word(parts[1], "-.") &&
      parts[1].contains('.') && !parts[1].ends_with('.')) {
    return address;
  }
  return invalid("\"{}\" is not a mail address; write it like name@example.com, in ASCII",
                 text::printable(typed));
}

}  // namespace sublet

// IP ranges, port ranges and listening addresses.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <optional>
#include "base/result.hpp"

struct sockaddr;

namespace sublet {

// An IPv4 or IPv6 range such as "10.0.0.0/8". A bare address is a range of one.
class IpRange {
 public:
  static constexpr std::string_view kFormat = "cidr";
  static Result<IpRange> parse(std::string_view text);
  // Empty for a family other than IPv4 and IPv6.
  static std::optional<IpRange> of_socket(const sockaddr& address);

  std::string text() const;
  bool is_v4() const;
  bool contains(const IpRange& other) const;
  bool overlaps(const IpRange& other) const { return contains(other) || other.contains(*this); }
  int prefix_length() const { return is_v4() ? bits_ - 96 : bits_; }
  // The number of addresses in an IPv4 range, and the one at `index`.
  int64_t size() const { return int64_t{1} << (128 - bits_); }
  IpRange at(int64_t index) const;
  auto operator<=>(const IpRange&) const = default;

 private:
  unsigned __int128 first_ = 0;  // IPv4 is held in its IPv6-mapped form.
  int bits_ = 128;
};

bool any_contains(std::span<const IpRange> ranges, const IpRange& address);
bool is_loopback(std::string_view host);
// Private, shared, loopback, link-local, multicast and reserved ranges, and those of IPv6 that
// wrap an IPv4 address.
std::span<const IpRange> unroutable_ranges();

// "20000-20999", both ends included.
struct PortRange {
  static constexpr std::string_view kFormat = "port-range";
  static Result<PortRange> parse(std::string_view text);
  std::string text() const { return fmt::format("{}-{}", first, last); }
  int size() const { return last - first + 1; }

  int first = 0;
  int last = 0;
};

// "127.0.0.1:8470" or "[::]:8470".
struct Endpoint {
  static constexpr std::string_view kFormat = "host-and-port";
  static Result<Endpoint> parse(std::string_view text);
  std::string text() const;

  std::string host;
  int port = 0;
};

// Checks a DNS name or an IP address.
Result<> check_host(std::string_view host);

// A mail address in its one form: in lower case, with no spaces around it.
Result<std::string> mail_address(std::string_view typed);

}  // namespace sublet

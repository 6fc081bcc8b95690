// Serves the consoles' pages and their assets.
#pragma once

#include <functional>
#include "net/http.hpp"

namespace sublet::api {

class ConsoleFiles {
 public:
  using Reader = std::function<std::optional<std::string>(const std::string& name)>;

  ConsoleFiles() = default;
  explicit ConsoleFiles(Reader read) : read_(std::move(read)) {}
  // A pack is, for each file, a line with its name, a line with its size, and its bytes.
  static ConsoleFiles in_pack(std::string_view pack);

  // Every path that is no asset gets the page, which has its own router. Empty if there is none.
  std::optional<net::Response> serve(const net::Request& request, const net::Target& target,
                                     bool for_staff) const;

 private:
  std::optional<net::Response> asset(const net::Request& request, const std::string& name) const;
  std::optional<net::Response> page(bool for_staff) const;

  Reader read_;
};

}  // namespace sublet::api

// Reads and sets cookies. Every cookie is HttpOnly, SameSite=Lax and for one host.
#pragma once

#include "net/http.hpp"

namespace sublet::net {

struct Cookie {
  // Over HTTPS the name has the __Host- prefix, so that no sibling domain can set it.
  Cookie(std::string_view name, bool secure)
      : name_((secure ? "__Host-" : "") + std::string(name)), secure_(secure) {}

  // Empty if it was not sent.
  std::string_view in(const Request& request) const;
  // The request's Cookie header, less this one.
  std::string others_in(const Request& request) const;
  void set(Response& response, std::string_view value, Duration life) const;
  void clear(Response& response) const { set(response, "", 0s); }

 private:
  bool is_in(std::string_view pair) const;

  std::string name_;
  bool secure_;
};

}  // namespace sublet::net

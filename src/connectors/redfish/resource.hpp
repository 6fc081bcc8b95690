// A Redfish document, in which anything may be missing or of the wrong type.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::connectors::redfish {

class Resource {
 public:
  explicit Resource(std::string_view json = {}) : json_(json) {}

  explicit operator bool() const { return !json_.empty(); }
  Resource operator[](std::string_view key) const { return Resource(json::member_of(json_, key)); }
  const std::string& json() const { return json_; }
  std::string text() const { return json::as_text(json_).value_or(""); }
  // A number of `unit`s, which may have a fraction. It is 0 if it is no size.
  int64_t bytes(int64_t unit = 1) const {
    const double size = text::to_number(json_).value_or(0) * static_cast<double>(unit);
    return size > 0 && size < 1e18 ? static_cast<int64_t>(size) : 0;
  }
  bool is_true() const { return json_ == "true"; }
  std::string link() const { return (*this)["@odata.id"].text(); }

  std::vector<Resource> items() const {
    std::vector<Resource> all;
    for (json::Cursor each(json_); each.next();) all.emplace_back(each.value);
    return all;
  }
  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Resource& each : items()) all.push_back(each.text());
    return all;
  }
  std::map<std::string, std::string> members() const {
    std::map<std::string, std::string> all;
    for (json::Cursor each(json_); each.next();) all.emplace(each.key, each.value);
    return all;
  }

 private:
  std::string json_;
};

}  // namespace sublet::connectors::redfish

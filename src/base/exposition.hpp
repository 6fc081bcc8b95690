// Writes metrics in Prometheus's text format.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sublet {

class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string_view, std::string_view>>;
  // Samples of one name may be added in any order among others.
  struct Family {
    void add(const Labels& labels, double value);

    std::string name;
    std::string text;
  };

  Family& gauge(const std::string& name, std::string_view help);
  std::string text() const;

 private:
  std::map<std::string, Family> families_;
};

}  // namespace sublet

// Writes metrics in Prometheus's text format.
#pragma once

#include <concepts>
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
    // `suffix` is for the parts of a histogram.
    void add(const Labels& labels, double value, std::string_view suffix = "");
    template <std::integral Number>
    void add(const Labels& labels, Number value, std::string_view suffix = "") {
      add(labels, static_cast<double>(value), suffix);
    }

    std::string name;
    std::string text;
  };

  Family& gauge(std::string_view name, std::string_view help) {
    return family("gauge", name, help);
  }
  Family& family(std::string_view type, std::string_view name, std::string_view help);
  std::string text() const;

 private:
  std::map<std::string, Family> families_;
};

}  // namespace sublet

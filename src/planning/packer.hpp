// Prices a placement by the GPU capacity that it is likely to strand, judging by the requests seen
// so far. It counts in thousandths of a GPU. docs/placement.md explains the terms.
#pragma once

#include <map>

#include "protocol/offers.hpp"

namespace sublet::planning {

constexpr int kWholeCard = 1000;

struct Request {
  auto operator<=>(const Request&) const = default;

  int64_t millis_in_all() const { return int64_t{cards} * millis; }

  int cards = 1;
  int millis = kWholeCard;  // Of each. A fraction lies on one card.
  protocol::Resources host;
  std::vector<std::string> models;  // Any of these will do; any at all if there are none.
  Version min_cuda;
};

// What is free on one node.
struct Space {
  auto operator<=>(const Space&) const = default;

  std::vector<int> cards;
  protocol::Resources host;
  std::string model;
  Version cuda;
};

struct Choice {
  double cost = 0;  // Lower is better.
  int card = 0;     // For a fraction.
};

class Packer {
 public:
  using Matcher = bool (*)(std::string_view wanted, std::string_view model);

  explicit Packer(Matcher matches) : matches_(matches) {}

  void learn(const Request& request);
  // Empty if the request does not fit.
  std::optional<Choice> choose(const Space& space, const Request& request);

 private:
  // Requests with much the same appetite for the host: their part of all GPU demand, and the
  // thousandths of a GPU that each unit of CPU, RAM and disk supports.
  struct Appetite {
    double weight = 0;
    std::array<double, 3> millis_per_unit{};
  };

  void study();
  void study_cards();
  void study_appetites();
  double node_waste(double usable, int whole_cards, const protocol::Resources& host) const;
  double shunned_part(const Space& space);
  bool suits(const Space& space, const Request& request) const;

  Matcher matches_;
  std::map<Request, int64_t> counts_;
  int64_t seen_ = 0;
  int64_t studied_ = 0;
  double demand_ = 0;
  std::array<double, kWholeCard + 1> card_waste_{};
  std::vector<Appetite> appetites_;
  std::map<int, double> multi_card_parts_;
  std::map<std::pair<std::string, Version>, double> shunned_;
};

}  // namespace sublet::planning

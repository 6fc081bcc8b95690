// Packs requests onto nodes that are read from files, one at a time, with the server's own policy.
#pragma once

#include <set>

#include "base/csv.hpp"
#include "planning/packer.hpp"

namespace sublet::planning {

struct NamedNode {
  std::string name;
  Space space;
};

struct NamedRequest {
  std::string name;
  Request request;
};

Result<std::vector<NamedNode>> read_nodes(std::string_view bytes, const csv::Options& options);
Result<std::vector<NamedRequest>> read_requests(std::string_view bytes,
                                                const csv::Options& options);

struct Packed {
  size_t node = 0;
  std::vector<int> cards;
};

class Pack {
 public:
  explicit Pack(std::vector<Space> nodes);

  // Learns from the request, and places it if it fits anywhere. The earliest node wins a tie.
  std::optional<Packed> place(const Request& request);

 private:
  void file(size_t node);

  Packer packer_;
  std::vector<Space> nodes_;
  // Nodes by their space with its cards sorted, so that each is priced once.
  std::map<Space, std::set<size_t>> alike_;
};

}  // namespace sublet::planning

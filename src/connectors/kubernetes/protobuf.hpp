// Reads the fields of one protobuf message by their numbers.
#pragma once

#include <map>
#include <vector>

#include "base/result.hpp"

namespace sublet::connectors::kube {

// It points into the message's bytes.
class Fields {
 public:
  static Result<Fields> read(std::string_view message);

  // Strings and messages.
  std::vector<std::string_view> all(uint32_t field) const;
  std::vector<std::string> texts(uint32_t field) const;
  std::string text(uint32_t field) const;
  Result<std::vector<Fields>> messages(uint32_t field) const;
  uint64_t number(uint32_t field) const {
    return numbers_.contains(field) ? numbers_.at(field) : 0;
  }

 private:
  std::map<uint32_t, std::vector<std::string_view>> pieces_;
  std::map<uint32_t, uint64_t> numbers_;
};

}  // namespace sublet::connectors::kube

// What to do about each Xid and SXid. The table is CSV, and an operator's rows replace its own.
#pragma once

#include "protocol/faults.hpp"

namespace sublet::planning {

struct XidRule {
  protocol::Remedy action{};
  std::string meaning;
};

class XidTable {
 public:
  // `replacements` has the columns that `csv` writes, or is empty.
  static Result<XidTable> with(std::string_view replacements = {});

  // A code with no row is for a person to look at.
  XidRule xid(int code) const;
  // One with no row is judged by its line.
  std::optional<XidRule> sxid(int code) const;
  std::string csv() const;

 private:
  Result<> take(std::string_view bytes);

  std::map<std::pair<bool, int>, XidRule> rules_;  // By whether it is a switch's, and its code.
};

}  // namespace sublet::planning

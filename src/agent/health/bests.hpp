// The best that each part has been seen to do, so that one which is down is told from one that was
// never cabled. It is a file in the data folder, and one thread uses each.
#pragma once

#include "base/log.hpp"
#include "host/files.hpp"

namespace sublet::agent {

class Bests {
 public:
  using Levels = std::map<std::string, int64_t>;

  // With no file, it is kept only in memory.
  explicit Bests(host::Path file = {})
      : file_(std::move(file)), levels_(host::read_json<Levels>(file_).value_or(Levels())) {}

  // Takes in a level, and returns the best.
  int64_t raise(const std::string& part, int64_t level) {
    const auto known = levels_.find(part);
    if (const int64_t best = known == levels_.end() ? 0 : known->second; level <= best) return best;
    levels_[part] = level;
    if (!file_.empty())
      log::succeeded(host::write_file(file_, json::print(levels_), {.durable = false}),
                     "save what the parts can do");
    return level;
  }
  const Levels& all() const { return levels_; }

 private:
  host::Path file_;
  Levels levels_;
};

}  // namespace sublet::agent

// A folder that lasts as long as a test, a clock that a test moves, and where the build put things.
#pragma once

#include <atomic>
#include <cstdlib>

#include "host/process.hpp"
#include "support/results.hpp"

namespace sublet {

class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "sublet-test-XXXXXX";
    require(mkdtemp(pattern.data()) != nullptr, "a scratch folder");
    path_ = pattern;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { (void)host::remove_tree(path_); }

  const host::Path& path() const { return path_; }
  host::Path operator/(const host::Path& name) const { return path_ / name; }

  host::Path write(const host::Path& name, std::string_view content) const {
    if (name.has_parent_path()) must(host::make_folder((path_ / name).parent_path(), 0755));
    must(host::write_file(path_ / name, content, {.durable = false}));
    return path_ / name;
  }

 private:
  host::Path path_;
};

class ManualClock final : public Clock {
 public:
  Time now() const override { return now_; }
  void advance(Duration span) { now_ = now() + span; }

 private:
  std::atomic<Time> now_ = must(parse_time("2027-03-10T09:00:00Z"));
};

inline host::Path build_folder() { return host::own_program().parent_path().parent_path(); }
inline host::Path checkout() { return build_folder().parent_path().parent_path(); }

}  // namespace sublet

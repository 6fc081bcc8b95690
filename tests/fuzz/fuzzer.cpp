#include "fuzz/fuzzer.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "host/files.hpp"

namespace sublet::fuzz {
namespace {

struct Declared {
  int brief_runs;
  Fuzzer::Body body;
};

std::map<std::string_view, Declared>& declared() {
  static std::map<std::string_view, Declared> all;
  return all;
}

Fuzzer::Body chosen = nullptr;

}  // namespace

Fuzzer::Fuzzer(std::string_view name, int brief_runs, Body body) {
  require(declared().try_emplace(name, brief_runs, body).second, "a name of its own");
}

void expect(bool holds, std::string_view property, std::source_location where) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: expected: {}\n", where.file_name(), where.line(), property);
  std::abort();
}

void expect_same(std::string_view one, std::string_view other, std::string_view property,
                 std::source_location where) {
  if (one == other) return;
  expect(false,
         fmt::format("{}\n  one:   {}\n  other: {}", property, json::quote(one.substr(0, 2000)),
                     json::quote(other.substr(0, 2000))),
         where);
}

void expect_fit_to_show(const Error& error, std::source_location where) {
  expect(error.kind == ErrorKind::invalid, "the error blames the input", where);
  expect_same(error.detail, text::to_valid_utf8(error.detail), "the error is text", where);
}

const std::filesystem::path& scratch_folder() {
  static const std::filesystem::path folder = [] {
    std::string name = std::filesystem::temp_directory_path() / "fuzz-XXXXXX";
    require(mkdtemp(name.data()) != nullptr, "a temporary folder");
    return name;
  }();
  [[maybe_unused]] static const int removal = std::atexit([] { (void)host::remove_tree(folder); });
  return folder;
}

// With no name, it lists the fuzzers for scripts/run-fuzzers.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* name = std::getenv("SUBLET_FUZZER");
  if (name != nullptr && declared().contains(name)) {
    chosen = declared().at(name).body;
    return 0;
  }
  if (name != nullptr) fmt::print(stderr, "There is no fuzzer named {}; use one of these:\n", name);
  for (const auto& [each, fuzzer] : declared()) fmt::print("{} {}\n", each, fuzzer.brief_runs);
  std::exit(name == nullptr ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

}  // namespace sublet::fuzz

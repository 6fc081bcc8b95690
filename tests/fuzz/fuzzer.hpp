// Declares a fuzzer, and checks its properties. $SUBLET_FUZZER picks the one that the program runs.
#pragma once

#include <filesystem>
#include <source_location>
#include <string_view>

#include "base/result.hpp"

namespace sublet::fuzz {

// Its seeds are in seeds/NAME, and its dictionary, if it has one, is dictionaries/NAME.dict.
struct Fuzzer {
  using Body = void (*)(std::string_view input);

  // `brief_runs` is how many inputs it tries among the tests: about a second's worth.
  Fuzzer(std::string_view name, int brief_runs, Body body);
};

// Each aborts if the property does not hold, and libFuzzer then saves the input.
void expect(bool holds, std::string_view property,
            std::source_location where = std::source_location::current());
void expect_same(std::string_view one, std::string_view other, std::string_view property,
                 std::source_location where = std::source_location::current());
// A parser's error is shown to whoever sent the input.
void expect_fit_to_show(const Error& error,
                        std::source_location where = std::source_location::current());

// The process's own. It is removed at exit.
const std::filesystem::path& scratch_folder();

}  // namespace sublet::fuzz

#include "support/scratch.hpp"

namespace sublet {
namespace {

TEST(Process, PassesArgumentsAsTheyAreAndKeepsOurEnvironmentToItself) {
  setenv("SUBLET_TEST_SECRET", "x", 1);
  EXPECT_EQ(must(host::run({"printf", "%s", "$HOME; `id` *"})), "$HOME; `id` *");
  EXPECT_THAT(must(host::run({"env"})), Not(HasSubstr("SUBLET_TEST_SECRET")));
}

TEST(Process, CarriesMoreThanAPipeHolds) {
  const std::string large(kMiB, 'x');
  EXPECT_EQ(must(host::run({.arguments = {"cat"}, .input = large})), large);
}

TEST(Process, ReportsWhatWentWrong) {
  EXPECT_THAT(refusal(host::run({"sh", "-c", "echo sorry >&2; exit 3"})),
              HasSubstr("sh failed with status 3: sorry"));
  EXPECT_THAT(refusal(host::run({"no-such-program"})),
              HasSubstr("no-such-program is not installed"));
}

TEST(Process, IsKilledWhenItsTimeIsUp) {
  pid_t child = 0;
  const auto outcome =
      host::execute({.arguments = {"sleep", "600"}, .timeout = 1ms, .watch = [&](pid_t pid) {
                       child = pid;
                       return Result<>();
                     }});
  EXPECT_THAT(refusal(outcome), HasSubstr("timed_out"));
  EXPECT_FALSE(host::Process::find(child));
}

}  // namespace
}  // namespace sublet

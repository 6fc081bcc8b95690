// Usage: lend-shares DRIVER_ROOT FOLDER EIGHTHS...
//
// Divides the first GPU into shares of those sizes, outside any pod. It prints a line for each, of
// the folder from which a program must load the driver, and gives out turns until its input ends.
#include <unistd.h>

#include "agent/check/rig.hpp"
#include "base/text.hpp"

namespace {

using namespace sublet;

Result<> lend(std::span<char*> words) {
  if (words.size() < 3) return invalid("usage: lend-shares DRIVER_ROOT FOLDER EIGHTHS...");
  const agent::Survey survey = TRY(agent::survey_here(words[0]));
  if (survey.cards.empty() || survey.cards.front().busy)
    return invalid("the first GPU is not idle");
  agent::Rig rig(survey, survey.cards.front(), words[1]);
  for (const char* word : words.subspan(2))
    fmt::print("{}\n", TRY(rig.add_share(text::to_integer(word).value_or(1))).libraries.native());
  std::fflush(stdout);
  for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) continue;
  return {};
}

}  // namespace

int main(int count, char** values) {
  const Result<> lent = lend(std::span(values, count).subspan(1));
  if (!lent) fmt::print(stderr, "{}\n", lent.error().detail);
  return lent ? 0 : 1;
}

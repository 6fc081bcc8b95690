// A file of the gateway's spool, as a crash or a failing disk may leave it. An input follows a
// sound first tab, so that it can be all counts.
#include <fcntl.h>

#include "fuzz/fuzzer.hpp"
#include "gateway/spool.hpp"

namespace sublet::fuzz {
namespace {

std::string first_tab() {
  const std::string digits(20, '0');
  return json::print(control::metering::TokenUse{.org = *OrgId::parse("org-" + digits),
                                                 .project = *ProjectId::parse("project-" + digits),
                                                 .model_id = *ModelId::parse("model-" + digits)});
}

protocol::TokenCounts spooled_in(std::string_view lines) {
  static const std::string tab = first_tab();
  const std::string bytes = fmt::format("{}\n{}", tab, lines);
  static const SystemClock clock;
  static SystemRandom random;
  // Replacing or emptying a file makes some file systems write it to disk at once.
  const host::Path path = scratch_folder() / "1.log";
  unlink(path.c_str());
  const auto file = host::open_file(path, O_WRONLY | O_CREAT);
  require(file && host::write_to(*file, bytes), "room for a file");
  auto spool = gateway::Spool::open(scratch_folder(), clock, random);
  expect(spool.has_value(), "no content stops the gateway from starting");
  protocol::TokenCounts sum;
  for (const auto& parcel : spool->seal()) {
    for (const auto& use : parcel.uses) {
      expect(use.counts.requests > 0 && use.counts.input_tokens >= use.counts.cached_tokens &&
                 use.counts.cached_tokens >= 0 && use.counts.output_tokens >= 0,
             "the counts can be billed");
      sum += use.counts;
    }
  }
  expect(sum.requests <= std::ranges::count(bytes, '\n'), "each request has a line");
  return sum;
}

const Fuzzer kGatewaySpool("gateway_spool", 2000, [](std::string_view input) {
  const size_t cut = std::hash<std::string_view>()(input) % (input.size() + 1);
  const protocol::TokenCounts whole = spooled_in(input), torn = spooled_in(input.substr(0, cut));
  expect(torn.requests <= whole.requests && torn.input_tokens <= whole.input_tokens &&
             torn.output_tokens <= whole.output_tokens,
         "a torn file never bills more");
});

}  // namespace
}  // namespace sublet::fuzz

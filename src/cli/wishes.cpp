#include "cli/wishes.hpp"

#include "base/text.hpp"
#include "net/http.hpp"
#include "protocol/offers.hpp"

namespace sublet::cli {

std::vector<Option> wish_options() {
  return {
      {"--offer", "ID",
       "From `sublet offers` or `sublet market`; needed if several sell that size"},
      {"--gpus", "N", "How many GPUs on each node, or a share of one such as 0.25, 1/8 or 50% (1)"},
      {"--nodes", "N", "All or none, and ready for torchrun (1)"},
      {"--within", "LEVEL",
       "What the nodes must share: region, block, switch or nvlink_domain (region)"},
      {"--region", "NAME", "From `sublet availability` (any)"},
      {"--min-cuda", "VERSION", "Use only a node whose driver supports this CUDA"},
      {"--term", "TERM", "3d, 7d, 30d or monthly, held from your credit (on demand)"},
      flag("--auto-renew", "Buy the same term again before each ends"),
      flag("--interruptible", "Cheaper, but terminated at short notice when its GPUs are needed"),
      {"--bid", "PRICE", "For a GPU-hour, in an auction for interruptible GPUs"},
      {"--start", "TIME", "Reserve it from then: a UTC date or time, or a span such as +2h"},
      {"--until", "TIME", "When it ends"},
      {"--for", "SPAN", "Or how long it lasts, such as 36h"}};
}

Result<std::optional<Time>> time_from(const Given& given, const std::string& option) {
  if (!given.has(option) || !given.text(option).starts_with('+')) return given.get<Time>(option);
  return std::chrono::ceil<std::chrono::seconds>(SystemClock().now()) +
         TRY(about(option, parse_duration(given.text(option).substr(1))));
}

Result<std::optional<Time>> end_from(const Given& given, std::optional<Time> start) {
  const auto span = TRY(given.get<Duration>("--for"));
  if (!span) return time_from(given, "--until");
  if (given.has("--until")) return invalid("give --until or --for, and not both");
  return start.value_or(std::chrono::ceil<std::chrono::seconds>(SystemClock().now())) + *span;
}

Result<std::string> period_query(const Given& given) {
  net::Form form;
  for (const std::string name : {"from", "to"}) {
    if (const auto time = TRY(time_from(given, "--" + name))) form[name] = format_time(*time);
  }
  return net::encode(form);
}

Result<protocol::Wish> wish_from(const Given& given) {
  protocol::Wish wish{.offer = TRY(given.get("--offer")).value_or(""),
                      .gpus = TRY(given.get<Eighths>("--gpus")).value_or(Eighths::gpus(1)),
                      .nodes = TRY(given.get<int>("--nodes")),
                      .starts_at = TRY(time_from(given, "--start")),
                      .region = TRY(given.get("--region")),
                      .within = TRY(given.get<protocol::Closeness>("--within")),
                      .min_cuda = TRY(given.get<Version>("--min-cuda")),
                      .auto_renew = given.has("--auto-renew"),
                      .bid = TRY(given.get<Money>("--bid"))};
  wish.ends_at = TRY(end_from(given, wish.starts_at));
  if (given.has("--term"))
    wish.term = TRY(about("--term", protocol::parse_term(given.text("--term"))));
  if (given.has("--interruptible") && std::exchange(wish.term, protocol::Term::interruptible))
    return invalid("give --term or --interruptible, and not both");
  if (wish.bid && !wish.term) wish.term = protocol::Term::interruptible;
  return wish;
}

std::vector<Option> needs_options() {
  return {{"--model", "WORDS", "That the GPU's name contains, such as H100"},
          {"--tier", "TIER", "flagship, data_centre, workstation, consumer or other"},
          {"--min-memory", "GIB", "Of each GPU"},
          {"--min-rocm", "VERSION", "Only AMD's GPUs, with this ROCm or a later one"},
          {"--max-price", "PRICE", "For a GPU-hour"},
          {"--min-reliability", "PERCENT", "The host's score"},
          {"--isolation", "CLASS", "dedicated, mig, enforced, cooperative or team"},
          {"--product", "KIND", "pod, vm or metal (pod)"},
          flag("--operator-only", "Leave out hosts that belong to third parties")};
}

Result<protocol::ListingNeeds> needs_from(const Given& given) {
  return protocol::ListingNeeds{TRY(given.get("--model")),
                                TRY(given.get<protocol::GpuTier>("--tier")),
                                TRY(given.get<int64_t>("--min-memory")),
                                TRY(given.get<Version>("--min-cuda")),
                                TRY(given.get<Version>("--min-rocm")),
                                TRY(given.get("--region")),
                                TRY(given.get<Money>("--max-price")),
                                TRY(given.get<Percent>("--min-reliability")),
                                TRY(given.get<protocol::Isolation>("--isolation")),
                                TRY(given.get<protocol::Product>("--product")),
                                given.has("--operator-only")};
}

Result<std::string> only_offer(Api& api, Eighths gpus) {
  std::vector<std::string> ids, suited;
  for (const auto& offer : TRY(api.list<protocol::Offer>("/v1/offers")).items) {
    ids.push_back(offer.id);
    if (offer.product == protocol::Product::pod && is_share(offer.isolation) == (gpus.whole() == 0))
      suited.push_back(offer.id);
  }
  if (!suited.empty()) ids = suited;
  if (ids.size() == 1) return ids.front();
  if (ids.empty()) return fail(ErrorKind::conflict, "unknown_offer", "nothing is on sale yet");
  return invalid("choose an offer with --offer: {}", text::join(ids, ", "));
}

std::string as_options(const protocol::Wish& wish) {
  std::string words = fmt::format("--offer {} --gpus {}", wish.offer, wish.gpus);
  if (wish.nodes > 1) words += fmt::format(" --nodes {}", *wish.nodes);
  if (wish.within) words += fmt::format(" --within {}", name_of(*wish.within));
  if (wish.region) words += " --region " + *wish.region;
  if (wish.min_cuda) words += fmt::format(" --min-cuda {}", *wish.min_cuda);
  if (wish.term) words += fmt::format(" --term {}", name_of(*wish.term));
  if (wish.bid) words += fmt::format(" --bid {}", *wish.bid);
  if (wish.auto_renew) words += " --auto-renew";
  if (wish.starts_at) words += " --start " + format_time(*wish.starts_at);
  if (wish.ends_at) words += " --until " + format_time(*wish.ends_at);
  return words;
}

std::string describe(const protocol::Location& location) {
  std::string words = "region " + location.region;
  if (location.block) words += ", block " + *location.block;
  if (!location.switches.empty()) words += ", switches " + text::join(location.switches, " > ");
  if (location.nvlink_domain) words += ", NVLink domain " + *location.nvlink_domain;
  return words;
}

}  // namespace sublet::cli

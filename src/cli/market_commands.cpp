// sublet market, and what a buyer does there with a lease that it has
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/tables.hpp"
#include "cli/wishes.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::cli {
namespace {

const Row kListingHeading{"OFFER",      "GPUS",        "MEMORY",    "DRIVER", "REGION",
                          "A GPU-HOUR", "RELIABILITY", "ISOLATION", "HOST",   "UNTIL (UTC)"};

Row listing_row(const protocol::Listing& listing) {
  return {listing.offer,
          fmt::format("{} × {}{}", listing.room, planning::short_name(listing.gpu_model),
                      listing.simulated ? " (simulated)" : ""),
          describe_size(listing.gpu_memory_bytes),
          listing.rocm ? fmt::format("ROCm {}", *listing.rocm)
                       : fmt::format("CUDA {}", listing.cuda.value_or(Version())),
          listing.region,
          listing.price_per_gpu_hour.text(2),
          fmt::format("{}%", listing.reliability),
          std::string(name_of(listing.isolation)),
          listing.supplier ? *listing.supplier + " (third party)" : "the operator",
          listing.ends_at ? clock_time(*listing.ends_at) : ""};
}

Result<> search_market(Api& api, const Given& given) {
  protocol::ListingQuery query{TRY(needs_from(given)), TRY(given.get<Eighths>("--gpus"))};
  if (given.has("--interruptible") && given.has("--resales"))
    return invalid("give --interruptible or --resales, and not both");
  if (given.has("--interruptible")) query.term = protocol::Term::interruptible;
  if (given.has("--resales")) query.term = protocol::Term::reserved;
  query.sort = TRY(given.get<protocol::ListingSort>("--sort"));
  query.after = TRY(given.get("--after"));
  query.limit = TRY(given.get<int>("--limit"));
  const auto found =
      api.get<protocol::Page<protocol::Listing>>("/v1/market/listings?" + query_of(query));
  TRY(show_list(given, found, kListingHeading, "Nothing that meets those needs has room now.",
                &listing_row));
  if (found->next && !given.has("--json"))
    tell(fmt::format("There are more: add --after {}", *found->next));
  return {};
}

Result<> relist_lease(Api& api, const Given& given) {
  const std::string path = path_to("/v1/leases", given.text("LEASE"), "/relisting");
  if (given.has("PRICE") == given.has("--withdraw")) return invalid("give a PRICE, or --withdraw");
  return show(
      given,
      given.has("--withdraw")
          ? api.remove<protocol::Lease>(path)
          : api.send<protocol::Lease>("PUT", path,
                                      protocol::NewRelisting{*TRY(given.get<Money>("PRICE")),
                                                             TRY(time_from(given, "--from"))}),
      [](const protocol::Lease& lease) {
        const auto& sale = lease.relisting;
        print_line(
            sale ? fmt::format("The term of {} is for sale until {} UTC, at {} {} a GPU-hour. Once "
                               "it sells, the lease ends and its disk is wiped.",
                               lease.name, clock_time(sale->ends_at), sale->price_per_gpu_hour,
                               lease.currency)
                 : fmt::format("The term of {} is not for sale.", lease.name));
      });
}

Result<> reorder_lease(Api& api, const Given& given) {
  const std::string path = path_to("/v1/leases", given.text("LEASE"));
  if (given.has("--list"))
    return show_list(given, api.get<protocol::Page<protocol::Listing>>(path + "/replacements"),
                     kListingHeading, "Nothing like it has room now.", &listing_row);
  return show(given,
              api.send<protocol::Lease>("POST", path + "/reorder",
                                        protocol::Reorder{TRY(given.get("--offer"))}),
              [](const protocol::Lease& lease) {
                print_line(fmt::format(
                    "Ordered {} ({}) in its place, which costs {} {} an hour once it is ready.",
                    lease.name, lease.id, lease.price_per_hour.rounded(4), lease.currency));
              });
}

}  // namespace

std::vector<Command> market_commands() {
  std::vector<Option> filters = needs_options();
  filters.insert(filters.end(),
                 {{"--min-cuda", "VERSION", "Only NVIDIA's GPUs, with this CUDA or a later one"},
                  {"--region", "NAME", "Only there"},
                  {"--gpus", "N", "With room for so many, or for a share such as 1/8"},
                  flag("--interruptible", "Auctions, with the least bid that wins now"),
                  flag("--resales", "Terms that other customers have relisted"),
                  {"--sort", "ORDER", "best, price or reliability (best)"},
                  {"--limit", "N", "Up to 200 (25)"},
                  {"--after", "MARK", "Where the page before ended"},
                  json_flag()});
  const Option lease = argument("LEASE", "Its name or id");
  return {
      {"market", "Search the operator's and suppliers' GPUs", filters, as_anyone(&search_market),
       "Rent one with `sublet launch --offer OFFER`. --json adds a host's measured and claimed "
       "speeds.\n\nExample:\n  sublet market --tier consumer --min-memory 24 --max-price 0.60"},
      {"relist",
       "Offer the rest of a term to other customers",
       {lease,
        {"PRICE", "", "For a GPU-hour; you pay what it is below your own"},
        {"--from", "TIME", "When you would give the GPUs up (once it sells)"},
        flag("--withdraw", "Take it off sale"),
        json_flag()},
       as(Role::tenant, &relist_lease)},
      {"reorder",
       "Terminate a lease on a third party's host, and order the same elsewhere",
       {lease,
        flag("--list", "Only show what could take its place"),
        {"--offer", "ID", "One of those (the best)"},
        json_flag()},
       as(Role::tenant, &reorder_lease),
       "The new lease starts with an empty disk."}};
}

}  // namespace sublet::cli

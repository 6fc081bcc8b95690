// The options that say what to rent, where and when, which `launch` and `quote` share.
#pragma once

#include "cli/session.hpp"
#include "protocol/placement.hpp"

namespace sublet::cli {

std::vector<Option> wish_options();
// Its offer is empty unless one is given.
Result<protocol::Wish> wish_from(const Given& given);
// What a search or a best match asks for, beside --region and --min-cuda.
std::vector<Option> needs_options();
Result<protocol::ListingNeeds> needs_from(const Given& given);
// Whole GPUs mean a dedicated offer and a fraction means a share's, where there is that choice.
Result<std::string> only_offer(Api& api, Eighths gpus);
// The options that would ask for it.
std::string as_options(const protocol::Wish& wish);

// A date, a time, or a span from now such as +2h.
Result<std::optional<Time>> time_from(const Given& given, const std::string& option);
// From --until, or from --for and the start.
Result<std::optional<Time>> end_from(const Given& given, std::optional<Time> start);

// Of --from and --to.
Result<std::string> period_query(const Given& given);

std::string describe(const protocol::Location& location);

}  // namespace sublet::cli

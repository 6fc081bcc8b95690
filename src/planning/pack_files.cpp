#include "base/text.hpp"
#include "planning/pack.hpp"

namespace sublet::planning {
namespace {

constexpr int64_t kMostCards = 1024;
constexpr int64_t kLargest = 1'000'000'000'000;
constexpr int64_t kUnlimited = int64_t{1} << 62;

constexpr csv::Column kNodeColumns[] = {{"sn", csv::Kind::text, true, "name node hostname"},
                                        {"cpu_milli", csv::Kind::number, true, "cpumillis"},
                                        {"memory_mib", csv::Kind::number, true, ""},
                                        {"gpu", csv::Kind::number, true, "gpus"},
                                        {"model", csv::Kind::text, false, "gpumodel"},
                                        {"disk_mib", csv::Kind::number, false, ""},
                                        {"cuda", csv::Kind::text, false, "cudaversion"}};

constexpr csv::Column kRequestColumns[] = {{"name", csv::Kind::text, false, "id pod"},
                                           {"cpu_milli", csv::Kind::number, true, "cpumillis"},
                                           {"memory_mib", csv::Kind::number, true, ""},
                                           {"num_gpu", csv::Kind::number, true, "gpus"},
                                           {"gpu_milli", csv::Kind::number, false, "gpumillis"},
                                           {"gpu_spec", csv::Kind::text, false, "model gpumodel"},
                                           {"disk_mib", csv::Kind::number, false, ""},
                                           {"min_cuda", csv::Kind::text, false, "cuda"}};

Result<int64_t> amount_in(const csv::Row& row, std::string_view column, int64_t most,
                          int64_t otherwise = 0) {
  const auto amount = TRY(row.get<int64_t>(column));
  if (amount && (*amount < 0 || *amount > most))
    return invalid("{}: use 0 to {}, and not {}", column, most, *amount);
  return amount.value_or(otherwise);
}

Result<protocol::Resources> host_in(const csv::Row& row) {
  return protocol::Resources{TRY(amount_in(row, "cpu_milli", kLargest)),
                             TRY(amount_in(row, "memory_mib", kLargest)) * kMiB,
                             TRY(amount_in(row, "disk_mib", kLargest)) * kMiB};
}

// What a row leaves out does not limit it.
Result<NamedNode> node_in(const csv::Row& row) {
  if (const std::string name = csv::letters_of(row.cells.at("sn"));
      name == "total" || name == "sum")
    return invalid("sn: this looks like a row of totals; take it out");
  NamedNode node{row.cells.at("sn"),
                 {std::vector(TRY(amount_in(row, "gpu", kMostCards)), kWholeCard),
                  TRY(host_in(row)), text::lower(TRY(row.get("model")).value_or("")),
                  TRY(row.get<Version>("cuda")).value_or(Version{999, 0})}};
  if (!row.cells.contains("disk_mib")) node.space.host.disk_bytes = kUnlimited;
  return node;
}

Result<NamedRequest> request_in(const csv::Row& row) {
  Request request{.cards = static_cast<int>(TRY(amount_in(row, "num_gpu", kMostCards))),
                  .host = TRY(host_in(row)),
                  .min_cuda = TRY(row.get<Version>("min_cuda")).value_or(Version())};
  request.millis = static_cast<int>(
      TRY(amount_in(row, "gpu_milli", kWholeCard, request.cards > 0 ? kWholeCard : 0)));
  if ((request.cards == 0) != (request.millis == 0))
    return invalid("gpu_milli: it is {} and num_gpu is {}; either both are 0 or neither is",
                   request.millis, request.cards);
  if (request.cards > 1 && request.millis < kWholeCard)
    return invalid("gpu_milli: a fraction lies on one card, so with {} GPUs it must be 1000",
                   request.cards);
  const std::string models = text::lower(TRY(row.get("gpu_spec")).value_or(""));
  for (const std::string_view model : text::split(models, '|')) {
    if (!text::trim(model).empty()) request.models.emplace_back(text::trim(model));
  }
  return NamedRequest{TRY(row.get("name")).value_or(fmt::format("row {}", row.number)),
                      std::move(request)};
}

template <class Read>
Result<> read_rows(std::string_view bytes, std::span<const csv::Column> columns,
                   const csv::Options& options, Read read) {
  const csv::Table table = TRY(csv::read(bytes, columns, options));
  csv::Problems problems(columns);
  for (const csv::Row& row : table.rows) {
    if (const Result<> taken = read(row); !taken) problems.add(row.number, taken.error().detail);
  }
  return problems.check();
}

}  // namespace

Result<std::vector<NamedNode>> read_nodes(std::string_view bytes, const csv::Options& options) {
  std::vector<NamedNode> nodes;
  std::map<std::string, int64_t> rows;
  TRY(read_rows(bytes, kNodeColumns, options, [&](const csv::Row& row) -> Result<> {
    nodes.push_back(TRY(node_in(row)));
    const auto [first, is_new] = rows.try_emplace(nodes.back().name, row.number);
    if (is_new) return {};
    return invalid("sn: {} is on row {} too", text::printable(first->first), first->second);
  }));
  return nodes;
}

Result<std::vector<NamedRequest>> read_requests(std::string_view bytes,
                                                const csv::Options& options) {
  std::vector<NamedRequest> requests;
  TRY(read_rows(bytes, kRequestColumns, options, [&](const csv::Row& row) -> Result<> {
    requests.push_back(TRY(request_in(row)));
    return {};
  }));
  return requests;
}

}  // namespace sublet::planning

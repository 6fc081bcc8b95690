#include "control/imports/loading.hpp"

#include "base/text.hpp"

namespace sublet::control::imports {

Result<protocol::ImportReport> load(Tx& tx, const BillingPolicy& policy,
                                    const protocol::Import& request, const Loader& loader) {
  const auto bytes = crypto::from_base64(request.base64);
  if (!bytes) return invalid("base64: this is not base64");
  if (bytes->size() > protocol::kMostImportBytes)
    return invalid("the file is over {}; split it", describe_size(protocol::kMostImportBytes));
  const csv::Table table =
      TRY(csv::read(*bytes, loader.columns, {request.decimal_mark, policy.currency}));

  TRY(tx.connection().script("SAVEPOINT import"));
  protocol::ImportReport report{.applied = !request.dry_run,
                                .ignored_columns = table.ignored_columns};
  csv::Problems problems(loader.columns);
  std::map<std::string, int64_t> seen;
  for (const csv::Row& row : table.rows) {
    auto taken = loader.take(row);
    if (!taken && taken.error().kind != ErrorKind::invalid) TRY(taken);
    if (!taken) {
      problems.add(row.number, taken.error().detail);
    } else if (const auto [first, is_new] = seen.try_emplace(taken->name, row.number); !is_new) {
      problems.add(row.number, fmt::format("{}: {} is on row {} too", loader.columns.front().name,
                                           taken->name, first->second));
    } else {
      taken->row = row.number;
      report.rows.push_back(*std::move(taken));
    }
  }
  if (loader.finish) TRY(loader.finish(problems, report));
  TRY(problems.check());
  if (!report.doubts.empty() && !request.dry_run && !request.confirm_prices) {
    return fail(ErrorKind::conflict, "price_needs_confirmation",
                "{}\nIf that is meant, confirm it with `confirm_prices`",
                text::join(report.doubts, "\n"));
  }
  TRY(tx.connection().script(request.dry_run ? "ROLLBACK TO import" : "RELEASE import"));
  return report;
}

}  // namespace sublet::control::imports

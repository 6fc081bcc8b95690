// What all imports share: reading the file, gathering its problems, and the dry run.
#pragma once

#include "control/imports/imports.hpp"

namespace sublet::control::imports {

struct Loader {
  std::span<const csv::Column> columns;
  // Applies one row. No two rows may give the same `name`.
  std::function<Result<protocol::ImportedRow>(const csv::Row&)> take;
  // Once every row has been taken. It may add problems and doubts.
  std::function<Result<>(csv::Problems&, protocol::ImportReport&)> finish;
};

// A dry run does all the same, and is then undone.
Result<protocol::ImportReport> load(Tx& tx, const BillingPolicy& policy,
                                    const protocol::Import& request, const Loader& loader);

template <class T>
protocol::ImportAction action_from(const std::optional<T>& before, const T& after) {
  using enum protocol::ImportAction;
  return !before ? create : *before == after ? keep : change;
}

}  // namespace sublet::control::imports

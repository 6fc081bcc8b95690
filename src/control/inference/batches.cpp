#include "control/inference/batches.hpp"

namespace sublet::control::inference {
namespace {

using protocol::BatchStatus;

constexpr int64_t kMostLiveBatches = 100;

struct SealedResult {
  int64_t line = 0;
  bool succeeded = false;
  std::string sealed;
};
SUBLET_RECORD(SealedResult, line, succeeded, sealed)

Result<> check(const protocol::NewBatch& request) {
  constexpr std::string_view kEndpoints[] = {"/v1/chat/completions", "/v1/completions",
                                             "/v1/embeddings", "/v1/responses"};
  if (std::ranges::count(kEndpoints, request.endpoint) == 0)
    return invalid(
        "endpoint: use /v1/chat/completions, /v1/completions, /v1/embeddings or /v1/responses");
  if (request.completion_window != "24h") return invalid("completion_window: use 24h");
  if (request.metadata.size() > 16 || std::ranges::any_of(request.metadata, [](const auto& pair) {
        return pair.first.size() > 64 || pair.second.size() > 512;
      }))
    return invalid("metadata: give up to 16 pairs, with keys of 64 bytes and values of 512");
  return {};
}

// Results are paid for, so they have as much room again as the files that a tenant uploads.
Result<bool> has_room_for_results(Tx& tx, const InferencePolicy& policy, const OrgId& org) {
  return TRY(tx.value<int64_t>(
             "SELECT COALESCE((SELECT SUM(bytes) FROM files WHERE org = ?), 0) + "
             "COALESCE(SUM(result_bytes), 0) FROM batches WHERE live = 1 AND org = ?",
             org, org)) < 2 * policy.files_per_org.count;
}

// A few megabytes of them, and at least one if there is any.
Result<std::vector<SealedResult>> results_after(Tx& tx, const BatchId& id, int64_t line) {
  int64_t count = 0, bytes = 0;
  for (const int64_t size : TRY(tx.select<int64_t>(
           "SELECT bytes FROM batch_results WHERE batch = ? AND line > ? ORDER BY line LIMIT 500",
           id, line))) {
    if (bytes < 4 * kMiB) ++count;
    bytes += size;
  }
  return tx.select<SealedResult>(
      "SELECT line, succeeded, sealed FROM batch_results WHERE batch = ? AND line > ? ORDER BY "
      "line LIMIT ?",
      id, line, count);
}

Result<> conclude(Tx& tx, StoredBatch& batch, const FileWriter& output, const FileWriter& errors) {
  protocol::Batch& shown = batch.shown;
  const protocol::LineCounts& counts = shown.request_counts;
  if (!output.is_empty()) {
    const File file = TRY(output.finish(tx, batch.id.text() + "_output.jsonl", batch.output_life));
    batch.manifest.output = {file.id, file.bytes, counts.completed, *file.sha256};
    shown.output_file_id = file.id;
  }
  if (!errors.is_empty()) {
    const File file = TRY(errors.finish(tx, batch.id.text() + "_errors.jsonl", batch.output_life));
    batch.manifest.errors = {file.id, file.bytes, counts.failed, *file.sha256};
    shown.error_file_id = file.id;
  }
  move_batch(batch,
             shown.cancelling_at ? BatchStatus::cancelled
             : shown.expired_at  ? BatchStatus::expired
                                 : BatchStatus::completed,
             tx.now());
  batch.manifest.complete =
      shown.status == BatchStatus::completed && counts.completed + counts.failed == counts.total;
  TRY(tx.execute("DELETE FROM batch_results WHERE batch = ?", batch.id));
  return {};
}

}  // namespace

Result<StoredBatch> create_batch(Tx& tx, const InferencePolicy& policy,
                                 const identity::Tenant& tenant, const std::string& key,
                                 const protocol::NewBatch& request) {
  TRY(check(request));
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_standing(TRY(identity::organisation(tx, tenant.org.text()))));
  const File input = TRY(about("input_file_id", file_of(tx, tenant, request.input_file_id)));
  if (input.purpose != "batch") return invalid("input_file_id: it is a batch's output");
  if (TRY(tx.value<int64_t>("SELECT COUNT(*) FROM batches WHERE live = 1 AND org = ?",
                            tenant.org)) >= kMostLiveBatches)
    return fail(ErrorKind::conflict, "quota_exceeded",
                "an organisation has at most {} batches under way; wait for one, or cancel it",
                kMostLiveBatches);
  if (!TRY(has_room_for_results(tx, policy, tenant.org)))
    return fail(ErrorKind::conflict, "quota_exceeded", "{}", kNoRoomForResults);
  StoredBatch batch{tx.new_id<BatchId>(), tenant.org, input.project, key, true, input.id};
  if (request.output_expires_after)
    batch.output_life =
        TRY(about("output_expires_after", life_from(*request.output_expires_after)));
  batch.shown = {.id = batch.id,
                 .endpoint = request.endpoint,
                 .input_file_id = input.id,
                 .completion_window = request.completion_window,
                 .created_at = unix_seconds(tx.now()),
                 .expires_at = unix_seconds(tx.now() + 24h),
                 .metadata = request.metadata};
  batch.manifest = {.batch = batch.id, .input = {input.id, input.bytes, 0, *input.sha256}};
  TRY(tx.insert(batch));
  tx.notify(std::string(kBatchesTopic));
  return batch;
}

Result<StoredBatch> batch_of(Tx& tx, const identity::Tenant& tenant, std::string_view id) {
  auto found = TRY(tx.find<StoredBatch>("WHERE id = ? AND org = ?", id, tenant.org));
  if (!found || !tenant.covers(found->project))
    return not_found("you have no batch \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<StoredBatch> cancel_batch(Tx& tx, const identity::Tenant& tenant, std::string_view id) {
  tx.notify(std::string(kBatchesTopic));
  return change_batch(tx, TRY(batch_of(tx, tenant, id)).id, [&](StoredBatch& batch) -> Result<> {
    if (batch.shown.cancelling_at) return {};
    if (batch.shown.status > BatchStatus::in_progress)
      return fail(ErrorKind::conflict, "wrong_state", "it is too late: the batch is {}",
                  name_of(batch.shown.status));
    move_batch(batch, BatchStatus::cancelling, tx.now());
    return {};
  });
}

Result<std::vector<StoredBatch>> live_batches(Tx& tx) {
  return tx.all<StoredBatch>("WHERE live = 1 ORDER BY id");
}

Result<StoredBatch> change_batch(Tx& tx, const BatchId& id,
                                 const std::function<Result<>(StoredBatch&)>& change) {
  TRY(identity::lock(tx, TRY(tx.value<OrgId>("SELECT org FROM batches WHERE id = ?", id))));
  StoredBatch batch = *TRY(tx.find<StoredBatch>("WHERE id = ?", id));
  TRY(change(batch));
  batch.manifest.input.lines = batch.shown.request_counts.total;
  batch.manifest.usage = batch.shown.usage;
  batch.manifest.amount = batch.shown.amount;
  TRY(tx.update(batch));
  return batch;
}

void move_batch(StoredBatch& batch, BatchStatus status, Time now) {
  using protocol::Batch;
  constexpr std::optional<int64_t> Batch::* kStamps[] = {nullptr,
                                                         &Batch::in_progress_at,
                                                         &Batch::finalizing_at,
                                                         &Batch::cancelling_at,
                                                         &Batch::completed_at,
                                                         &Batch::failed_at,
                                                         &Batch::expired_at,
                                                         &Batch::cancelled_at};
  batch.shown.*kStamps[static_cast<size_t>(status)] = unix_seconds(now);
  batch.shown.status = batch.manifest.status = status;
  batch.shown.waiting_for.reset();
  batch.live = !has_ended(status);
}

Result<bool> store_results(Tx& tx, const Context& context, const BatchId& id,
                           std::span<const LineResult> results,
                           const std::optional<std::string>& waiting_for) {
  const StoredBatch stored = TRY(change_batch(tx, id, [&](StoredBatch& batch) -> Result<> {
    if (!batch.live) return {};
    protocol::Batch& shown = batch.shown;
    std::vector<metering::TokenUse> uses;
    for (const LineResult& result : results) {
      if (TRY(tx.execute("INSERT INTO batch_results (batch, line, succeeded, bytes, sealed) VALUES "
                         "(?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                         id, result.line, result.succeeded, std::ssize(result.text),
                         context.sealer.seal(result.text, tx.random()))) == 0)
        continue;
      ++(result.succeeded ? shown.request_counts.completed : shown.request_counts.failed);
      batch.result_bytes += std::ssize(result.text);
      if (result.has_expired) shown.expired_at = unix_seconds(tx.now());
      if (!result.use) continue;
      if (std::ranges::count(batch.manifest.model_versions, result.model_version) == 0)
        batch.manifest.model_versions.push_back(result.model_version);
      if (uses.empty() || uses.back().prices != result.use->prices ||
          uses.back().list_prices != result.use->list_prices ||
          uses.back().model_id != result.use->model_id) {
        uses.push_back(*result.use);
      } else {
        uses.back().counts += result.use->counts;
      }
    }
    for (metering::TokenUse& use : uses) {
      use.began_at = tx.now();
      TRY(metering::record_tokens(tx, context.policy.billing, use));
      shown.usage.input_tokens += use.counts.input_tokens;
      shown.usage.input_tokens_details.cached_tokens += use.counts.cached_tokens;
      shown.usage.output_tokens += use.counts.output_tokens;
      shown.usage.total_tokens = shown.usage.input_tokens + shown.usage.output_tokens;
      shown.amount += use.amount();
    }
    shown.waiting_for = waiting_for;
    return {};
  }));
  return has_room_for_results(tx, context.policy.inference, stored.org);
}

Result<std::vector<int64_t>> answered_lines(Tx& tx, const BatchId& id) {
  return tx.select<int64_t>("SELECT line FROM batch_results WHERE batch = ? ORDER BY line", id);
}

Result<> finish_batch(store::Database& database, const Context& context, const BatchId& id) {
  const StoredBatch batch = TRY(database.write([&](Tx& tx) {
    return change_batch(tx, id, [&](StoredBatch& each) -> Result<> {
      if (each.shown.status == BatchStatus::in_progress)
        move_batch(each, BatchStatus::finalizing, tx.now());
      return {};
    });
  }));
  if (!batch.live) return {};
  const File blank{.org = batch.org, .project = batch.project, .purpose = "batch_output"};
  FileWriter output(database, context, blank), errors(database, context, blank);
  for (int64_t after = 0;;) {
    const auto results = TRY(database.read([&](Tx& tx) { return results_after(tx, id, after); }));
    if (results.empty()) break;
    for (const SealedResult& result : results)
      TRY((result.succeeded ? output : errors).add(TRY(context.sealer.open(result.sealed)) + "\n"));
    after = results.back().line;
  }
  TRY(output.flush());
  TRY(errors.flush());
  TRY(database.write([&](Tx& tx) {
    return change_batch(tx, id, [&](StoredBatch& each) {
      return each.live ? conclude(tx, each, output, errors) : Result<>();
    });
  }));
  return {};
}

}  // namespace sublet::control::inference

#include "control/metal/jobs.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::control::metal {

Result<> post_job(Tx& tx, const crypto::Sealer& sealer, const Enrolled& metal,
                  const protocol::InstallerJob& job, const std::optional<ImageId>& image) {
  TRY(withdraw_job(tx, metal.id));
  return tx.insert(Job{.id = metal.id,
                       .token = tx.random().token(32),
                       .mac = metal.settings.mac,
                       .image = image,
                       .sealed = sealer.seal(json::print(job), tx.random()),
                       .heard_at = tx.now()});
}

Result<> withdraw_job(Tx& tx, const NodeId& node) {
  TRY(tx.execute("DELETE FROM installer_jobs WHERE id = ?", node));
  return {};
}

Result<std::optional<Job>> call_for_job(Tx& tx, std::string_view mac) {
  auto job = TRY(tx.find<Job>("WHERE mac = ?", text::lower(mac)));
  if (job)
    job->called = TRY(tx.execute("UPDATE installer_jobs SET called = 1, heard_at = ?, progress = "
                                 "'The installer is starting' WHERE token = ? AND called = 0",
                                 tx.now(), job->token)) == 0;
  return job;
}

Result<Job> job_with(Tx& tx, std::string_view token) {
  auto job = TRY(tx.find<Job>("WHERE token = ? AND result IS NULL", token));
  if (!job) return not_found("there is no such job");
  return *std::move(job);
}

Result<> note_progress(Tx& tx, std::string_view token, std::string_view progress) {
  TRY(tx.execute("UPDATE installer_jobs SET progress = ?, heard_at = ? WHERE token = ?",
                 text::printable(progress), tx.now(), TRY(job_with(tx, token)).token));
  return {};
}

// The first result stands, and sending it again is no error.
Result<> finish_job(Tx& tx, std::string_view token, const protocol::InstallerResult& result) {
  const auto job = TRY(tx.find<Job>("WHERE token = ?", token));
  if (!job) return not_found("there is no such job");
  TRY(tx.execute(
      "UPDATE installer_jobs SET result = ?, sealed = '' WHERE token = ? AND result IS NULL",
      result, token));
  tx.notify(fleet::topic_of(job->id));
  return {};
}

}  // namespace sublet::control::metal

// The one job that a metal node's installer may fetch, and what it says back.
#pragma once

#include "control/metal/records.hpp"

namespace sublet::control::metal {

struct Job {
  static constexpr std::string_view kTable = "installer_jobs";

  NodeId id;
  std::string token;
  std::string mac;
  std::optional<ImageId> image;
  std::string sealed;  // A protocol::InstallerJob, without the image's map.
  bool called = false;
  Time heard_at;
  std::optional<std::string> progress;
  std::optional<protocol::InstallerResult> result;
};
SUBLET_RECORD(Job, id, token, mac, image, sealed, called, heard_at, progress, result)

// In place of any that the node had.
Result<> post_job(Tx& tx, const crypto::Sealer& sealer, const Enrolled& metal,
                  const protocol::InstallerJob& job, const std::optional<ImageId>& image);
Result<> withdraw_job(Tx& tx, const NodeId& node);

// The job as it was before. Its token is told only to a caller that finds it not yet `called`.
Result<std::optional<Job>> call_for_job(Tx& tx, std::string_view mac);
// One that has no result yet.
Result<Job> job_with(Tx& tx, std::string_view token);
Result<> note_progress(Tx& tx, std::string_view token, std::string_view progress);
Result<> finish_job(Tx& tx, std::string_view token, const protocol::InstallerResult& result);

}  // namespace sublet::control::metal

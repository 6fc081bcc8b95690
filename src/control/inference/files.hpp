// The input and output of batches. They are kept in the database, sealed, a part at a time.
#pragma once

#include "control/inference/models.hpp"
#include "protocol/openai.hpp"
#include "store/database.hpp"

namespace sublet::control::inference {

constexpr int64_t kMostFileBytes = 200 * kMiB;
constexpr size_t kFilePartBytes = 512 * kKiB;
constexpr Duration kLongestFileLife = 30 * 24h;

struct File {
  static constexpr std::string_view kTable = "files";
  protocol::OpenAiFile view() const;

  FileId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::string purpose;
  int64_t bytes = 0;
  int64_t parts = 0;
  std::optional<std::string> sha256;  // Set once it is whole. Until then nobody can see it.
  Time created_at;
  Time expires_at;
};
SUBLET_RECORD(File, id, org, project, name, purpose, bytes, parts, sha256, created_at, expires_at)

inline int64_t unix_seconds(Time time) { return time.time_since_epoch() / 1s; }
Result<Duration> life_from(const protocol::Expiry& expiry);

// Commits each part as it fills. One that is never finished is forgotten within a day.
class FileWriter {
 public:
  // `file` has its owner and its purpose.
  FileWriter(store::Database& database, const Context& context, File file)
      : database_(database), context_(context), file_(std::move(file)) {}

  Result<> add(std::string_view bytes);
  Result<> flush();
  // After `flush`.
  Result<File> finish(Tx& tx, const std::string& name, Duration life) const;
  void abandon();
  bool is_empty() const { return file_.bytes == 0 && held_.empty(); }

 private:
  store::Database& database_;
  Context context_;
  File file_;
  crypto::Sha256 digest_;
  std::string held_;
};

// Numbered from 0.
Result<std::string> read_part(Tx& tx, const crypto::Sealer& sealer, const FileId& file,
                              int64_t number);

Result<File> file_of(Tx& tx, const identity::Tenant& tenant, std::string_view id);
Result<store::PageOf<File>> files_of(Tx& tx, const identity::Tenant& tenant,
                                     const std::optional<std::string>& purpose,
                                     const store::PageRequest& page);
// Not while a batch reads it.
Result<File> remove_file(Tx& tx, const identity::Tenant& tenant, std::string_view id);
Result<> forget_old_files(Tx& tx);

}  // namespace sublet::control::inference

#include "control/inference/files.hpp"

namespace sublet::control::inference {
namespace {

constexpr int64_t kMostFiles = 10'000;

Result<> erase_file(Tx& tx, const FileId& id) {
  TRY(tx.execute("DELETE FROM file_parts WHERE file = ?", id));
  TRY(tx.execute("DELETE FROM files WHERE id = ?", id));
  return {};
}

// Results are bounded where they are made, and are never refused here.
Result<> check_file_quota(Tx& tx, const InferencePolicy& policy, const File& file) {
  const auto held =
      TRY(tx.value<int64_t>("SELECT COALESCE(SUM(bytes), 0) FROM files WHERE org = ?", file.org));
  const auto count = TRY(tx.value<int64_t>("SELECT COUNT(*) FROM files WHERE org = ?", file.org));
  if (file.purpose != "batch" || (held <= policy.files_per_org.count && count <= kMostFiles))
    return {};
  return fail(ErrorKind::conflict, "quota_exceeded",
              "an organisation keeps at most {} in {} files; delete some first",
              describe_size(policy.files_per_org.count), kMostFiles);
}

}  // namespace

protocol::OpenAiFile File::view() const {
  return {.id = id,
          .bytes = bytes,
          .created_at = unix_seconds(created_at),
          .expires_at = unix_seconds(expires_at),
          .filename = name,
          .purpose = purpose,
          .sha256 = sha256.value_or("")};
}

Result<Duration> life_from(const protocol::Expiry& expiry) {
  if (expiry.anchor != "created_at" || expiry.seconds < 3600 ||
      expiry.seconds > kLongestFileLife / 1s)
    return invalid("give the anchor `created_at`, and 3600 to {} seconds", kLongestFileLife / 1s);
  return 1s * expiry.seconds;
}

Result<> FileWriter::add(std::string_view bytes) {
  held_ += bytes;
  return held_.size() < kFilePartBytes ? Result<>() : flush();
}

Result<> FileWriter::flush() {
  if (held_.empty()) return {};
  file_ = TRY(database_.write([&](Tx& tx) -> Result<File> {
    File grown = file_;
    grown.bytes += std::ssize(held_);
    grown.expires_at = tx.now() + 24h;
    if (grown.parts++ == 0) grown.id = tx.new_id<FileId>();
    TRY(file_.parts == 0 ? tx.insert(grown) : tx.update(grown));
    TRY(check_file_quota(tx, context_.policy.inference, grown));
    TRY(tx.execute("INSERT INTO file_parts (file, number, sealed) VALUES (?, ?, ?)", grown.id,
                   file_.parts, context_.sealer.seal(held_, tx.random())));
    return grown;
  }));
  digest_.add(held_);
  held_.clear();
  return {};
}

Result<File> FileWriter::finish(Tx& tx, const std::string& name, Duration life) const {
  File whole = file_;
  whole.name = name;
  whole.sha256 = digest_.hex();
  whole.created_at = tx.now();
  whole.expires_at = tx.now() + life;
  TRY(tx.update(whole));
  return whole;
}

void FileWriter::abandon() {
  if (file_.parts == 0) return;
  log::succeeded(database_.write([&](Tx& tx) { return erase_file(tx, file_.id); }),
                 "remove an unfinished file");
}

Result<std::string> read_part(Tx& tx, const crypto::Sealer& sealer, const FileId& file,
                              int64_t number) {
  const auto found = TRY(tx.select<std::string>(
      "SELECT sealed FROM file_parts WHERE file = ? AND number = ?", file, number));
  if (found.empty()) return not_found("{} has been deleted", file);
  return sealer.open(found.front());
}

Result<File> file_of(Tx& tx, const identity::Tenant& tenant, std::string_view id) {
  auto found =
      TRY(tx.find<File>("WHERE id = ? AND org = ? AND sha256 IS NOT NULL", id, tenant.org));
  if (!found || !tenant.covers(found->project))
    return not_found("you have no file \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<File>> files_of(Tx& tx, const identity::Tenant& tenant,
                                     const std::optional<std::string>& purpose,
                                     const store::PageRequest& page) {
  return store::page<File>(tx, page,
                           tenant.rows().add("sha256 IS NOT NULL").given("purpose = ?", purpose));
}

Result<File> remove_file(Tx& tx, const identity::Tenant& tenant, std::string_view id) {
  TRY(identity::lock(tx, tenant.org));
  File file = TRY(file_of(tx, tenant, id));
  const auto readers =
      TRY(tx.select<BatchId>("SELECT id FROM batches WHERE live = 1 AND input = ?", file.id));
  if (!readers.empty())
    return fail(ErrorKind::conflict, "in_use", "{} is reading it; cancel that first",
                readers.front());
  TRY(erase_file(tx, file.id));
  return file;
}

Result<> forget_old_files(Tx& tx) {
  for (const FileId& id : TRY(tx.select<FileId>(
           "SELECT id FROM files WHERE expires_at <= ? AND id NOT IN (SELECT input FROM batches "
           "WHERE live = 1) LIMIT 20",
           tx.now())))
    TRY(erase_file(tx, id));
  return {};
}

}  // namespace sublet::control::inference

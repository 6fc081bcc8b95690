// OpenAI's own shapes for errors, files and batches. Times are Unix seconds.
#pragma once

#include "protocol/tokens.hpp"

namespace sublet::protocol {

constexpr std::string_view kOpenAiRoot = "/openai/v1/";

struct OpenAiError {
  std::string message;
  std::string type;
  std::optional<std::string> param;
  std::optional<std::string> code;
};
SUBLET_RECORD(OpenAiError, message, type, param, code)

struct OpenAiProblem {
  OpenAiError error;
};
SUBLET_RECORD(OpenAiProblem, error)

// A detail that starts with a field's name and a colon gives `param`.
OpenAiProblem openai_problem(int status, std::string_view code, std::string_view detail);

struct OpenAiFile {
  FileId id;
  std::string object = "file";
  int64_t bytes = 0;
  int64_t created_at = 0;
  int64_t expires_at = 0;
  std::string filename;
  std::string purpose;
  std::string status = "processed";
  std::string sha256;
};
SUBLET_RECORD(OpenAiFile, id, object, bytes, created_at, expires_at, filename, purpose, status,
              sha256)

struct FileRemoval {
  FileId id;
  std::string object = "file";
  bool deleted = true;
};
SUBLET_RECORD(FileRemoval, id, object, deleted)

struct OpenAiQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  std::optional<std::string> order;
  std::optional<std::string> purpose;

  static constexpr Note kNotes[] = {{"order", "`asc`, or `desc`, which is the default."},
                                    {"purpose", "For files."}};
};
SUBLET_RECORD(OpenAiQuery, after, limit, order, purpose)

template <class T>
struct OpenAiList {
  std::string object = "list";
  std::vector<T> data;
  std::optional<std::string> first_id;
  std::optional<std::string> last_id;
  bool has_more = false;
};

using FileList = OpenAiList<OpenAiFile>;
SUBLET_RECORD(FileList, object, data, first_id, last_id, has_more)

struct Expiry {
  std::string anchor;
  int64_t seconds = 0;
};
SUBLET_RECORD(Expiry, anchor, seconds)

struct NewBatch {
  std::string input_file_id;
  std::string endpoint;
  std::string completion_window;
  std::map<std::string, std::string> metadata;
  std::optional<Expiry> output_expires_after;
};
SUBLET_RECORD(NewBatch, input_file_id, endpoint, completion_window, metadata, output_expires_after)

SUBLET_ENUM(BatchStatus, validating, in_progress, finalizing, cancelling, completed, failed,
            expired, cancelled)

constexpr bool has_ended(BatchStatus status) { return status >= BatchStatus::completed; }

struct LineError {
  std::string code;
  std::optional<int64_t> line;
  std::string message;
  std::optional<std::string> param;
};
SUBLET_RECORD(LineError, code, line, message, param)

struct LineErrors {
  std::string object = "list";
  std::vector<LineError> data;
};
SUBLET_RECORD(LineErrors, object, data)

struct LineCounts {
  int64_t total = 0;
  int64_t completed = 0;
  int64_t failed = 0;
};
SUBLET_RECORD(LineCounts, total, completed, failed)

struct CachedTokens {
  int64_t cached_tokens = 0;
};
SUBLET_RECORD(CachedTokens, cached_tokens)

struct BatchUsage {
  int64_t input_tokens = 0;
  CachedTokens input_tokens_details;
  int64_t output_tokens = 0;
  int64_t total_tokens = 0;
};
SUBLET_RECORD(BatchUsage, input_tokens, input_tokens_details, output_tokens, total_tokens)

struct Batch {
  BatchId id;
  std::string object = "batch";
  std::string endpoint;
  std::optional<std::string> model;
  std::optional<LineErrors> errors;
  FileId input_file_id;
  std::string completion_window;
  BatchStatus status{};
  std::optional<FileId> output_file_id;
  std::optional<FileId> error_file_id;
  int64_t created_at = 0;
  int64_t expires_at = 0;
  std::optional<int64_t> in_progress_at;
  std::optional<int64_t> finalizing_at;
  std::optional<int64_t> completed_at;
  std::optional<int64_t> failed_at;
  std::optional<int64_t> expired_at;
  std::optional<int64_t> cancelling_at;
  std::optional<int64_t> cancelled_at;
  LineCounts request_counts;
  BatchUsage usage;
  std::map<std::string, std::string> metadata;
  Money amount;
  std::optional<std::string> waiting_for;

  static constexpr Note kNotes[] = {
      {"amount", "Sublet's own: what its lines have cost so far."},
      {"waiting_for", "Sublet's own: what holds it up, such as a lack of credit."}};
};
SUBLET_RECORD(Batch, id, object, endpoint, model, errors, input_file_id, completion_window, status,
              output_file_id, error_file_id, created_at, expires_at, in_progress_at, finalizing_at,
              completed_at, failed_at, expired_at, cancelling_at, cancelled_at, request_counts,
              usage, metadata, amount, waiting_for)

using BatchList = OpenAiList<Batch>;
SUBLET_RECORD(BatchList, object, data, first_id, last_id, has_more)

struct ManifestFile {
  FileId id;
  int64_t bytes = 0;
  int64_t lines = 0;
  std::string sha256;
};
SUBLET_RECORD(ManifestFile, id, bytes, lines, sha256)

struct Manifest {
  BatchId batch;
  BatchStatus status{};
  bool complete = false;
  ManifestFile input;
  std::optional<ManifestFile> output;
  std::optional<ManifestFile> errors;
  std::vector<std::string> model_versions;
  BatchUsage usage;
  Money amount;

  static constexpr Note kNotes[] = {
      {"complete", "Whether it ran to its end, and each input line is in one of the two files."}};
};
SUBLET_RECORD(Manifest, batch, status, complete, input, output, errors, model_versions, usage,
              amount)

}  // namespace sublet::protocol

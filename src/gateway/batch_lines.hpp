// The lines of a batch's input and output. This runs on workers, apart from `output_line`.
#pragma once

#include "control/inference/batches.hpp"
#include "gateway/shaping.hpp"

namespace sublet::gateway {

struct InputLine {
  int64_t number = 0;  // As an editor shows it.
  std::string text;    // With no byte order mark or line end. Cut short if it is too long.
};

// Reads a stored file a part at a time, and leaves out blank lines.
class LineReader {
 public:
  LineReader(store::Database& database, const control::inference::Context& context, FileId file)
      : database_(database), context_(context), file_(std::move(file)) {}

  // After an error it can be called again.
  Result<std::vector<InputLine>> read_more();
  bool is_done() const { return is_done_; }

 private:
  void end_line(std::vector<InputLine>& lines);

  store::Database& database_;
  control::inference::Context context_;
  FileId file_;
  int64_t part_ = 0, number_ = 0;
  std::string held_;
  bool is_done_ = false;
};

struct LineRequest {
  std::string custom_id;
  Prompt prompt;
};

Checked<LineRequest> read_request(std::string_view line, std::string_view endpoint);

// Moves it to `in_progress`, or to `failed` with the number of each bad line.
Result<> validate(store::Database& database, const control::inference::Context& context,
                  const control::inference::StoredBatch& batch);

struct LineOutcome {
  int status = 0;  // 0 if it was never answered, and `body` is then an error object.
  std::string_view body;
  std::string_view request_id;
  std::string_view model_version;
  std::string_view sent;  // What the engine was sent.
};

std::string output_line(const BatchId& batch, const InputLine& input, std::string_view custom_id,
                        const LineOutcome& outcome);

}  // namespace sublet::gateway

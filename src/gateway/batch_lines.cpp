#include "gateway/batch_lines.hpp"

#include <unordered_map>

#include "base/json.hpp"
#include "base/json_view.hpp"

namespace sublet::gateway {
namespace {

using control::inference::StoredBatch;

constexpr size_t kMostLineErrors = 100;

std::unexpected<net::Refusal> bad_line(std::string code, std::string detail) {
  return std::unexpected(net::Refusal{400, std::move(code), std::move(detail)});
}

class Validation {
 public:
  Validation(const StoredBatch& batch, const control::InferencePolicy& policy,
             std::vector<protocol::Model> models)
      : batch_(batch), policy_(policy), models_(std::move(models)) {}

  void take(const InputLine& line) {
    ++total;
    if (const Checked<> checked = check(line); !checked) add_error(line.number, checked.error());
  }

  void add_error(std::optional<int64_t> line, const net::Refusal& refusal) {
    errors.push_back({refusal.code, line, refusal.detail,
                      protocol::openai_problem(400, "", refusal.detail).error.param});
  }

  bool has_seen_enough() const {
    return errors.size() >= kMostLineErrors || total > control::inference::kMostBatchLines;
  }

  int64_t total = 0;
  std::optional<std::string> model;
  std::vector<protocol::LineError> errors;

 private:
  Checked<> check(const InputLine& line) {
    if (total > control::inference::kMostBatchLines)
      return bad_line("too_many_lines",
                      fmt::format("a batch has at most {} requests; split the file",
                                  control::inference::kMostBatchLines));
    if (std::ssize(line.text) > policy_.request_size.count)
      return bad_line("line_too_long",
                      "the line is over " + describe_size(policy_.request_size.count));
    if (text::to_valid_utf8(line.text) != line.text)
      return bad_line("invalid_json_line", "the line is not UTF-8 text; save the file as UTF-8");
    // Parts of the line go into the output, so what is inside its strings has to be sound too.
    if (const auto parsed = json::parse<protocol::Nothing>(line.text);
        !parsed && !parsed.error().detail.contains("nested"))
      return bad_line("invalid_json_line",
                      "each line is one JSON object: " + parsed.error().detail);
    LineRequest request = TRY(read_request(line.text, batch_.shown.endpoint));
    if (const auto [first, is_new] = ids_.try_emplace(request.custom_id, line.number); !is_new)
      return bad_line("duplicate_custom_id",
                      fmt::format("custom_id: line {} has it too", first->second));
    const auto spec = std::ranges::find(models_, request.prompt.model, &protocol::Model::name);
    if (spec == models_.end())
      return bad_line("model_not_found",
                      fmt::format("model: the file's project has no model \"{}\"",
                                  text::printable(request.prompt.model)));
    if (!model) model = spec->name;
    if (*model != spec->name)
      return bad_line("mismatched_model",
                      fmt::format("model: a batch has one model, and this one's is {}", *model));
    return request.prompt.finish(*spec, "");
  }

  const StoredBatch& batch_;
  const control::InferencePolicy& policy_;
  std::vector<protocol::Model> models_;
  std::unordered_map<std::string, int64_t> ids_;
};

}  // namespace

void LineReader::end_line(std::vector<InputLine>& lines) {
  if (++number_ == 1 && held_.starts_with("\xEF\xBB\xBF")) held_.erase(0, 3);
  if (held_.ends_with('\r')) held_.pop_back();
  if (!text::trim(held_).empty()) lines.push_back({number_, held_});
  held_.clear();
}

Result<std::vector<InputLine>> LineReader::read_more() {
  const auto [bytes, parts] =
      TRY(database_.read([&](Tx& tx) -> Result<std::pair<std::string, int64_t>> {
        return std::pair(TRY(control::inference::read_part(tx, context_.sealer, file_, part_)),
                         TRY(tx.value<int64_t>("SELECT parts FROM files WHERE id = ?", file_)));
      }));
  std::vector<InputLine> lines;
  for (bool is_first = true; const std::string_view piece : text::split(bytes, '\n')) {
    if (!std::exchange(is_first, false)) end_line(lines);
    if (std::ssize(held_) <= context_.policy.inference.request_size.count + 3) held_ += piece;
  }
  is_done_ = ++part_ == parts;
  if (is_done_) end_line(lines);
  return lines;
}

Checked<LineRequest> read_request(std::string_view line, std::string_view endpoint) {
  std::optional<std::string> id, method, url;
  std::string_view body;
  for (json::Cursor member(line); member.next();) {
    if (member.key == "custom_id") id = json::as_text(member.value);
    if (member.key == "method") method = json::as_text(member.value);
    if (member.key == "url") url = json::as_text(member.value);
    if (member.key == "body") body = member.value;
  }
  if (!id || id->empty() || id->size() > 512)
    return bad_line("missing_field",
                    "custom_id: give each line its own, as a string of up to 512 bytes");
  if (method != "POST") return bad_line("invalid_method", "method: use POST");
  if (url != endpoint)
    return bad_line("invalid_url", fmt::format("url: this batch's endpoint is {}", endpoint));
  if (!body.starts_with('{'))
    return bad_line("missing_field", "body: give the request, as an object");
  Prompt prompt = TRY(Prompt::read(*operation_at(endpoint.substr(4)), body));
  if (prompt.stream) return bad_line("invalid_value", "stream: a batch's lines are not streamed");
  prompt.tier = protocol::Tier::batch;
  return LineRequest{*std::move(id), std::move(prompt)};
}

Result<> validate(store::Database& database, const control::inference::Context& context,
                  const StoredBatch& batch) {
  Validation found(batch, context.policy.inference, TRY(database.read([&](Tx& tx) {
                     return control::inference::models_open_to(tx, {batch.org, {{batch.project}}});
                   })));
  for (LineReader reader(database, context, batch.input);
       !reader.is_done() && !found.has_seen_enough();) {
    for (const InputLine& line : TRY(reader.read_more())) {
      if (!found.has_seen_enough()) found.take(line);
    }
  }
  if (found.total == 0)
    found.add_error(std::nullopt, {400, "empty_file", "the file has no requests"});
  TRY(database.write([&](Tx& tx) {
    return control::inference::change_batch(tx, batch.id, [&](StoredBatch& each) -> Result<> {
      if (each.shown.status != protocol::BatchStatus::validating) return {};
      each.shown.model = found.model;
      if (found.errors.empty()) {
        each.shown.request_counts.total = found.total;
      } else {
        each.shown.errors = {.data = found.errors};
      }
      move_batch(
          each,
          found.errors.empty() ? protocol::BatchStatus::in_progress : protocol::BatchStatus::failed,
          tx.now());
      return {};
    });
  }));
  return {};
}

std::string output_line(const BatchId& batch, const InputLine& input, std::string_view custom_id,
                        const LineOutcome& outcome) {
  const std::string answer =
      outcome.status == 0
          ? fmt::format(R"("response":null,"error":{})", outcome.body)
          : fmt::format(
                R"("response":{{"status_code":{},"request_id":"{}","body":{}}},"error":null)",
                outcome.status, outcome.request_id, outcome.body);
  std::string line = fmt::format(
      R"({{"id":"{}-{}","custom_id":{},{},"sublet":{{"line":{},"input_sha256":"{}","model_version":{},"settings":{}}}}})",
      batch, input.number, json::quote(custom_id), answer, input.number,
      crypto::sha256_hex(input.text),
      outcome.model_version.empty() ? "null" : json::quote(outcome.model_version),
      settings_in(outcome.sent));
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line;
}

}  // namespace sublet::gateway

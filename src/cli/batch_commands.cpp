// sublet batch
#include <thread>

#include "base/json_view.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "protocol/openai.hpp"

namespace sublet::cli {
namespace {

using protocol::Batch;
using protocol::BatchStatus;

constexpr std::string_view kBatches = "/openai/v1/batches";
const Row kBatchHeading{"ID", "MODEL", "STATUS", "DONE", "FAILED", "OF", "COST", "CREATED (UTC)"};

Row batch_row(const Batch& batch) {
  const protocol::LineCounts& counts = batch.request_counts;
  return {batch.id.text(),
          batch.model.value_or(""),
          std::string(name_of(batch.status)),
          std::to_string(counts.completed),
          std::to_string(counts.failed),
          std::to_string(counts.total),
          fine_amount(batch.amount),
          clock_time(Time(1s * batch.created_at))};
}

Result<protocol::Page<Batch>> all_batches(Api& api) {
  protocol::Page<Batch> all;
  for (protocol::BatchList page{.has_more = true}; page.has_more;) {
    page = TRY(api.get<protocol::BatchList>(
        fmt::format("{}?limit=1000&after={}", kBatches, page.last_id.value_or(""))));
    std::ranges::move(page.data, std::back_inserter(all.items));
  }
  return all;
}

// The server's record is all that resuming needs, so it works from any machine.
Result<std::optional<Batch>> earlier_batch(Api& api, const std::string& sha256) {
  for (Batch& batch : TRY(all_batches(api)).items) {
    const auto known = batch.metadata.find("input_sha256");
    if (known != batch.metadata.end() && known->second == sha256 && !batch.cancelling_at &&
        batch.status <= BatchStatus::completed)
      return std::move(batch);
  }
  return std::nullopt;
}

Result<Batch> start_batch(Api& api, const Given& given, const std::string& content,
                          const std::string& sha256) {
  std::string endpoint = "/v1/chat/completions";
  for (const std::string_view line :
       text::split(std::string_view(content).substr(0, 16 * kMiB), '\n')) {
    if (text::trim(line).empty()) continue;
    endpoint = json::as_text(json::member_of(line, "url")).value_or(endpoint);
    break;
  }
  const std::string boundary = SystemRandom().token(40);
  net::Request upload{.method = "POST",
                      .target = "/openai/v1/files",
                      .headers = {{"content-type", "multipart/form-data; boundary=" + boundary}}};
  if (given.has("--project")) upload.headers["openai-project"] = given.text("--project");
  upload.body = fmt::format(
      "--{0}\r\ncontent-disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n"
      "--{0}\r\ncontent-disposition: form-data; name=\"file\"; "
      "filename=\"{1}\"\r\n\r\n{2}\r\n--{0}--\r\n",
      boundary, net::percent_encode(host::Path(given.text("FILE")).filename().native()), content);
  const auto file = TRY(json::parse<protocol::OpenAiFile>(TRY(api.fetch(std::move(upload)))));
  return api.send<Batch>(
      "POST", std::string(kBatches),
      protocol::NewBatch{file.id.text(), endpoint, "24h", {{"input_sha256", sha256}}});
}

Result<Batch> follow_batch(Api& api, Batch batch) {
  std::string shown;
  Duration shown_at{};
  for (Duration pause = 100ms; !has_ended(batch.status);
       pause = std::min<Duration>(2 * pause, 1s)) {
    std::this_thread::sleep_for(pause);
    batch = TRY(api.get<Batch>(path_to(kBatches, batch.id.text())));
    const protocol::LineCounts& counts = batch.request_counts;
    const std::string line = fmt::format(
        "{}: {} of {} lines, {} failed{}", name_of(batch.status), counts.completed + counts.failed,
        counts.total, counts.failed, batch.waiting_for ? "; waiting: " + *batch.waiting_for : "");
    if (line == shown || (monotonic_now() - shown_at < 2s && !has_ended(batch.status))) continue;
    tell(shown = line);
    shown_at = monotonic_now();
  }
  return batch;
}

// One that is there already, with the manifest's hash, is not fetched again.
Result<> save_file(Api& api, const std::optional<protocol::ManifestFile>& file,
                   const host::Path& path) {
  if (!file) return {};
  if (crypto::sha256_hex(host::read_file(path).value_or("")) != file->sha256) {
    const std::string bytes =
        TRY(api.fetch("GET", path_to("/openai/v1/files", file->id.text(), "/content")));
    if (crypto::sha256_hex(bytes) != file->sha256)
      return internal("{} did not arrive whole; run this again", file->id);
    TRY(host::write_file(path, bytes, {.mode = 0644}));
  }
  tell(fmt::format("{} has {}.", path.native(), text::count_of(file->lines, "line")));
  return {};
}

Result<> run_batch(const Given& given) {
  const std::string& name = given.text("FILE");
  if (name == "-" && !given.has("--output"))
    return invalid("--output: it is needed when the input is standard input");
  const std::string content = TRY(read_input(name, 200 * kMiB)),
                    sha256 = crypto::sha256_hex(content);
  if (text::trim(content).empty()) return invalid("{} has no requests", name);
  host::Path output = std::filesystem::absolute(
      given.has("--output") ? host::Path(given.text("--output"))
                            : host::Path(name).replace_extension(".output.jsonl"));
  if (host::exists(output) && host::resolve(output) == host::resolve(name))
    return invalid("--output: that is the input");
  const Login login = TRY(find_login(Role::tenant));
  net::ClientSettings settings = TRY(settings_for(login));
  settings.timeout = 1h;
  // Patient enough to outlast a restart of the server.
  Api api(settings, login.key, 120);
  const auto earlier = given.has("--again") ? std::nullopt : TRY(earlier_batch(api, sha256));
  Batch batch = earlier ? *earlier : TRY(start_batch(api, given, content, sha256));
  tell(fmt::format("{} {}. It goes on if you leave; run this again to come back to it.",
                   earlier ? "Resuming" : "Started", batch.id));
  batch = TRY(follow_batch(api, batch));
  if (batch.errors) {
    std::vector<std::string> lines;
    for (const protocol::LineError& error : batch.errors->data)
      lines.push_back(fmt::format("{}{}: {}", name,
                                  error.line ? fmt::format(", line {}", *error.line) : "",
                                  text::printable(error.message, 500)));
    return invalid("{}", text::join(lines, "\n"));
  }
  const auto manifest =
      TRY(api.get<protocol::Manifest>(path_to(kBatches, batch.id.text(), "/manifest")));
  TRY(save_file(api, manifest.output, output));
  TRY(save_file(api, manifest.errors, host::Path(output).replace_extension(".errors.jsonl")));
  TRY(host::write_file(host::Path(output).replace_extension(".manifest.json"),
                       json::indent(json::print(manifest)) + "\n", {.mode = 0644}));
  TRY(show(given, Result<protocol::Manifest>(manifest),
           [&](const auto&) { print_rows({kBatchHeading, batch_row(batch)}); }));
  if (manifest.complete && !manifest.errors) return {};
  return fail(ErrorKind::conflict, "batch_incomplete",
              "the batch is {}, and {} of its {} lines succeeded", name_of(batch.status),
              batch.request_counts.completed, batch.request_counts.total);
}

}  // namespace

Command batch_command() {
  const Option id = argument("ID", "The batch's id");
  const auto shown = [](const Batch& batch) { print_rows({kBatchHeading, batch_row(batch)}); };
  return group("batch", "Run files of inference requests, at a lower price",
               {{"run",
                 "Run a file, show its progress, and save its results",
                 {argument("FILE", "JSON lines, as OpenAI's Batch API takes them"),
                  {"-o,--output", "FILE", "For the results (FILE's name, ending in .output.jsonl)"},
                  {"--project", "NAME", "The project that pays (default)"},
                  flag("--again", "Start a new batch, even if this file has been run"),
                  json_flag()},
                 &run_batch,
                 "Run with the same content, it resumes the batch that it started. Failed lines "
                 "and the manifest\nare saved beside the results."},
                {"ls",
                 "List batches",
                 {json_flag()},
                 as(Role::tenant,
                    [](Api& api, const Given& given) {
                      return show_list(given, all_batches(api), kBatchHeading,
                                       "There are no batches.", &batch_row);
                    })},
                {"manifest",
                 "Print a batch's counts and hashes",
                 {id},
                 as(Role::tenant,
                    [](Api& api, const Given& given) -> Result<> {
                      fmt::print("{}\n", json::indent(json::print(TRY(api.get<protocol::Manifest>(
                                             path_to(kBatches, given.text("ID"), "/manifest"))))));
                      return {};
                    })},
                {"cancel",
                 "Cancel a batch. Its finished lines are kept and billed",
                 {id, json_flag()},
                 as(Role::tenant, [shown](Api& api, const Given& given) {
                   return show(
                       given,
                       api.send<Batch>("POST", path_to(kBatches, given.text("ID"), "/cancel"),
                                       protocol::Nothing()),
                       shown);
                 })}});
}

}  // namespace sublet::cli

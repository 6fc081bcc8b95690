// sublet plan batch
#include <atomic>
#include <thread>

#include "base/json_view.hpp"
#include "base/wakeup.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "host/process.hpp"
#include "planning/batch_trial.hpp"

namespace sublet::cli {
namespace {

using planning::Attempt;
using planning::Trial;

struct SampleInput {
  std::string path;
  std::string body;
};

struct SavedOutput {
  std::string input_sha256;
  RawJson output;
};
SUBLET_RECORD(SavedOutput, input_sha256, output)

// A line is a batch's line, a request's body, or a prompt as plain text.
Result<SampleInput> input_in(std::string_view line, const std::optional<std::string>& model) {
  const std::string whole =
      line.starts_with('{')
          ? TRY(json::canonical(line)).text
          : fmt::format(R"({{"messages":[{{"role":"user","content":{}}}]}})", json::quote(line));
  const std::string_view inner = json::member_of(whole, "body"),
                         body = inner.empty() ? whole : inner;
  const auto has = [&](std::string_view key) { return !json::member_of(body, key).empty(); };
  SampleInput input{json::as_text(json::member_of(whole, "url"))
                        .value_or(has("messages") ? "/v1/chat/completions"
                                  : has("prompt") ? "/v1/completions"
                                                  : "/v1/embeddings"),
                    "{"};
  if (!input.path.starts_with("/v1/") || !(has("messages") || has("prompt") || has("input")))
    return invalid("it has no `messages`, `prompt` or `input`, or its `url` is not beneath /v1/");
  if (!model && !has("model")) return invalid("it names no model; give --model");
  for (json::Cursor member(body); member.next();) {
    if (member.key != "model" && member.key != "stream" && member.key != "encoding_format")
      input.body.append(member.whole) += ',';
  }
  // Outputs can be compared only if they would be the same each time.
  if (!has("temperature") && input.path != "/v1/embeddings") input.body += R"("temperature":0,)";
  input.body += fmt::format(
      R"("model":{}}})", model ? json::quote(*model) : std::string(json::member_of(body, "model")));
  input.path.erase(0, 3);
  return input;
}

Result<std::vector<SampleInput>> read_sample(const std::string& file,
                                             const std::optional<std::string>& model) {
  const std::string content = TRY(read_input(file, 200 * kMiB));
  std::vector<SampleInput> inputs;
  for (int number = 0; const std::string_view line : text::split(content, '\n')) {
    ++number;
    if (!text::trim(line).empty())
      inputs.push_back(
          TRY(about(fmt::format("{}, line {}", file, number), input_in(text::trim(line), model))));
  }
  if (inputs.empty()) return invalid("{} has no inputs", file);
  return inputs;
}

// vLLM's and SGLang's gauges, each from 0 to 1.
std::optional<Percent> cache_use_in(std::string_view metrics) {
  std::optional<Percent> most;
  for (const std::string_view line : text::split(metrics, '\n')) {
    const std::string_view name = line.substr(0, line.find_first_of("{ ")),
                           value = text::trim(line.substr(line.rfind(' ') + 1));
    const double share = text::to_number(value).value_or(-1);
    if ((name == "vllm:kv_cache_usage_perc" || name == "vllm:gpu_cache_usage_perc" ||
         name == "sglang:token_usage") &&
        share >= 0 && share <= 1)
      most = std::max<std::optional<Percent>>(most,
                                              Percent{static_cast<int64_t>(share * 1000) * 1000});
  }
  return most;
}

class Trials {
 public:
  explicit Trials(const Given& given) : given_(given) {}

  Result<planning::BatchPlan> run() {
    TRY(prepare());
    std::vector<int64_t> lengths;
    lengths.reserve(inputs_.size());
    for (const SampleInput& input : inputs_) lengths.push_back(std::ssize(input.body));
    planning::BatchPlan plan{.recommended = largest_};
    for (const std::vector<size_t>& members : planning::group_by_length(lengths)) {
      planning::LengthGroup group{lengths[members.front()], lengths[members.back()],
                                  std::ssize(members)};
      for (int64_t size = 1; size <= largest_ && !group.stopped_by; size *= 2) {
        if (size <= group.inputs) group.trials.push_back(TRY(try_size(size, members)));
        group.stopped_by =
            size <= group.inputs ? group.trials.back().limit : planning::TrialLimit::sample;
      }
      group.recommended = planning::size_to_use(group.trials);
      plan.recommended = std::min(plan.recommended, group.recommended);
      plan.groups.push_back(std::move(group));
    }
    return plan;
  }

 private:
  Result<> prepare() {
    inputs_ = TRY(read_sample(given_.text("SAMPLE"), TRY(given_.get("--model"))));
    largest_ = TRY(given_.get<int64_t>("--max-size")).value_or(64);
    if (largest_ < 1 || largest_ > 1024) return invalid("--max-size: use 1 to 1024");
    targets_.p95 = *TRY(given_.get<Duration>("--p95"));
    if (given_.has("--check")) targets_.least_matching = {};
    if (given_.has("--min-match"))
      targets_.least_matching =
          TRY(about("--min-match", Percent::parse_share(given_.text("--min-match"))));
    // Sublet's key is sent only to Sublet.
    Login login = given_.has("--url")
                      ? Login{given_.text("--url"), from_environment("OPENAI_API_KEY").value_or("")}
                      : TRY(find_login(Role::tenant));
    settings_ = TRY(settings_for(login));
    if (!given_.has("--url")) settings_.base_url += "/openai/v1";
    settings_.timeout = 10min;
    key_ = login.key;
    if (!given_.has("--baseline") || !host::exists(given_.text("--baseline"))) return {};
    const std::string saved = TRY(read_input(given_.text("--baseline"), kGiB));
    for (const std::string_view line : text::split(saved, '\n')) {
      if (text::trim(line).empty()) continue;
      const auto output = TRY(about(given_.text("--baseline"), json::parse<SavedOutput>(line)));
      baseline_[output.input_sha256] = output.output.text;
    }
    return {};
  }

  // Without its model, so that one model's baseline can judge another.
  std::string name_of_input(size_t index) const {
    const std::string_view body = inputs_[index].body;
    return crypto::sha256_hex(body.substr(0, body.rfind("\"model\":")));
  }

  Attempt attempt(net::HttpClient& http, const SampleInput& input) const {
    net::Request request{.method = "POST",
                         .target = input.path,
                         .headers = {{"content-type", "application/json"}},
                         .body = input.body};
    if (!key_.empty()) request.headers["authorization"] = "Bearer " + key_;
    const Duration began = monotonic_now();
    auto reply = http.send(request);
    Attempt made{.took = monotonic_now() - began};
    if (!reply) {
      made.error = reply.error().detail;
    } else if (reply->status != 200) {
      made.error = fmt::format(
          "status {}: {}", reply->status,
          text::printable(
              json::as_text(json::member_of(json::member_of(reply->body, "error"), "message"))
                  .value_or(reply->body)));
    } else {
      made.output = planning::output_in(reply->body);
      made.queued =
          text::to_integer(reply->headers["x-sublet-queue-ms"]).transform([](int64_t count) {
            return Duration(count);
          });
    }
    return made;
  }

  void watch_memory(const std::stop_token& stop, std::optional<Percent>& peak) const {
    net::HttpClient http({.base_url = given_.text("--metrics"), .timeout = 5s});
    do {
      if (const auto reply = http.send({.method = "GET"}))
        peak = std::max(peak, cache_use_in(reply->body));
      pause_for(stop, 100ms);
    } while (!stop.stop_requested());
  }

  Result<Trial> try_size(int64_t size, const std::vector<size_t>& members) {
    std::vector<Attempt> attempts(members.size());
    std::optional<Percent> peak;
    std::jthread watcher;
    if (given_.has("--metrics"))
      watcher = std::jthread([&](const std::stop_token& stop) { watch_memory(stop, peak); });
    const Duration began = monotonic_now();
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> senders(size);
    for (std::jthread& sender : senders) {
      sender = std::jthread([&] {
        net::HttpClient http(settings_);
        for (size_t index = 0; (index = next++) < members.size();)
          attempts[index] = attempt(http, inputs_[members[index]]);
      });
    }
    senders.clear();
    const Duration took = monotonic_now() - began;
    watcher = {};
    const std::vector<std::string> expected = TRY(baseline_for(members, attempts));
    Trial trial = planning::measure(size, attempts, took, expected);
    trial.peak_memory = peak;
    if (given_.has("--check") && trial.errors == 0)
      trial.check_passed = TRY(run_check(members, attempts, expected));
    trial.limit = planning::limit_met_by(trial, targets_);
    tell(fmt::format("{} at size {}: {} ms", text::count_of(std::ssize(members), "input"), size,
                     trial.time_ms));
    return trial;
  }

  // An input that the baseline lacks has its first output added.
  Result<std::vector<std::string>> baseline_for(const std::vector<size_t>& members,
                                                std::span<const Attempt> attempts) {
    const size_t before = baseline_.size();
    std::vector<std::string> expected(members.size());
    for (size_t index = 0; index < members.size(); ++index) {
      if (const auto& output = attempts[index].output)
        expected[index] =
            baseline_.try_emplace(name_of_input(members[index]), *output).first->second;
    }
    if (baseline_.size() == before || !given_.has("--baseline")) return expected;
    std::string lines;
    for (const auto& [name, output] : baseline_)
      lines += json::print(SavedOutput{name, {output}}) + "\n";
    TRY(host::write_file(std::filesystem::absolute(given_.text("--baseline")), lines,
                         {.mode = 0644}));
    tell(fmt::format(
        "Saved {} in the baseline.",
        text::count_of(std::ssize(baseline_) - static_cast<int64_t>(before), "output")));
    return expected;
  }

  Result<bool> run_check(const std::vector<size_t>& members, std::span<const Attempt> attempts,
                         std::span<const std::string> expected) const {
    host::Command check{
        .arguments = {given_.text("--check")}, .inherit_environment = true, .timeout = 30min};
    for (size_t index = 0; index < members.size(); ++index)
      check.input +=
          fmt::format("{{\"input\":{},\"output\":{},\"baseline\":{}}}\n",
                      inputs_[members[index]].body, *attempts[index].output, expected[index]);
    return TRY(about("--check", host::execute(check))).status == 0;
  }

  const Given& given_;
  std::vector<SampleInput> inputs_;
  std::map<std::string, std::string> baseline_;
  net::ClientSettings settings_;
  std::string key_;
  planning::TrialTargets targets_;
  int64_t largest_ = 0;
};

void print_trials(const planning::BatchPlan& plan) {
  const auto millis = [](std::optional<int64_t> count) {
    return count ? fmt::format("{} ms", *count) : "-";
  };
  for (const planning::LengthGroup& group : plan.groups) {
    print_line(fmt::format("{} of {} to {} bytes", text::count_of(group.inputs, "input"),
                           group.least_bytes, group.most_bytes));
    std::vector<Row> rows{{"SIZE", "DONE", "ERRORS", "TIME", "A SECOND", "QUEUE", "P50", "P95",
                           "P99", "KV CACHE", "MATCH", "LIMIT"}};
    for (const Trial& trial : group.trials) {
      rows.push_back(
          {std::to_string(trial.size), std::to_string(trial.completed),
           std::to_string(trial.errors), millis(trial.time_ms), trial.per_second.text(),
           millis(trial.mean_queue_ms), millis(trial.p50_ms), millis(trial.p95_ms),
           millis(trial.p99_ms), trial.peak_memory ? trial.peak_memory->text() + "%" : "-",
           trial.matching.text() + "%", trial.limit ? std::string(name_of(*trial.limit)) : ""});
    }
    print_rows(rows);
    if (const auto& error = group.trials.back().first_error)
      print_line("The first error: " + *error);
    if (group.stopped_by == planning::TrialLimit::sample)
      print_line("There are too few of these inputs to try a larger size.");
    print_line(group.recommended ? fmt::format("Use {} for these.\n", *group.recommended)
                                 : "No size meets the targets for these.\n");
  }
  if (plan.recommended)
    print_line(fmt::format("Send {} at once, if all lengths are mixed.", *plan.recommended));
}

Result<> plan_batch(const Given& given) {
  const auto plan = Trials(given).run();
  TRY(show(given, plan, &print_trials));
  if (plan->recommended) return {};
  return fail(ErrorKind::conflict, "no_setting",
              "no size meets both the latency target and the quality check");
}

}  // namespace

Command trial_command() {
  return {
      "batch",
      "Try an endpoint with a sample at growing batch sizes, and recommend one",
      {argument("SAMPLE", "A line for each input: a batch's line, a request's body, or plain text"),
       {"--p95", "SPAN", "The latency that 95% of requests must meet, such as 2s",
        Option::Kind::required},
       {"--model", "NAME", "In place of the sample's own"},
       {"--baseline", "FILE", "Outputs to compare with. Those that it lacks are saved from size 1"},
       {"--min-match", "SHARE",
        "Of outputs that must be the baseline's (100%, or none with --check)"},
       {"--check", "PROGRAM",
        "Your own quality check. It reads JSON lines, and passes with status 0"},
       {"--max-size", "N", "The most requests at once (64)"},
       {"--url", "URL", "Another server's, ending in /v1. Its key comes from OPENAI_API_KEY"},
       {"--metrics", "URL", "vLLM's or SGLang's /metrics, for the peak use of the KV cache"},
       json_flag()},
      &plan_batch,
      "A batch's size is how many requests are in flight at once. Each size sends the whole "
      "sample,\nwhich is billed."};
}

}  // namespace sublet::cli

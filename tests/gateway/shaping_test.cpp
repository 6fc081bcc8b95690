// Requests and replies as the gateway rewrites them, with no sockets.
#include "gateway/counter.hpp"
#include "gateway/replies.hpp"

namespace sublet {
namespace {

using gateway::EventFilter;
using gateway::Operation;
using gateway::Prompt;
using protocol::TokenCounts;

protocol::Model small_model(protocol::Engine engine = protocol::Engine::any) {
  return {.name = "small",
          .engine = engine,
          .context_tokens = 4096,
          .default_output_tokens = 100,
          .upstream_model = "inner"};
}

gateway::Checked<Prompt> shape(std::string_view body, Operation operation = Operation::chat,
                               const protocol::Model& model = small_model()) {
  Prompt prompt = TRY(Prompt::read(operation, body));
  TRY(prompt.finish(model, "salt"));
  return prompt;
}

struct Filtered {
  std::string out;
  TokenCounts counts;
  EventFilter::End end;
};

Filtered filter(const Prompt& prompt, const std::vector<std::string_view>& pieces) {
  EventFilter events(prompt);
  std::string bytes, out;
  for (const std::string_view piece : pieces) events.read(bytes += piece, out);
  return {out, events.counts(), events.end()};
}

TEST(Shaping, PassesUnknownFieldsByteForByteAndAlwaysSendsALimit) {
  const std::string body =
      shape(chat(R"("top_p" : 0.10000000000000001, "x":{"big":123456789012345678901234567890})"))
          ->body;
  EXPECT_THAT(body, AllOf(HasSubstr(R"("top_p" : 0.10000000000000001)"),
                          HasSubstr("123456789012345678901234567890")));
  EXPECT_EQ(at(body, "max_tokens"), "100");
  EXPECT_EQ(at(body, "model"), "inner");
  EXPECT_EQ(at(shape(chat(R"("max_completion_tokens":7)"))->body, "max_tokens"), "7");
  EXPECT_EQ(at(shape(R"({"model":"small","input":"a","store":true})", Operation::responses)->body,
               "store"),
            "false");
}

TEST(Shaping, LeavesNoWayRoundTheLimitOrTheSalt) {
  const std::string body =
      shape(chat(R"("max_tokens":5,"max\u005ftokens":4000,"cache_salt":"bobs")"))->body;
  EXPECT_THAT(body, AllOf(Not(HasSubstr("4000")), Not(HasSubstr("bobs"))));
  EXPECT_EQ(at(body, "cache_salt"), "salt");
  EXPECT_EQ(at(shape(chat(), Operation::chat, small_model(protocol::Engine::llama_cpp))->body,
               "cache_prompt"),
            "false");
}

TEST(Shaping, AsksEachEngineForRunningCountsInItsOwnWay) {
  const auto sent = [](protocol::Engine engine) {
    return shape(chat(R"("stream":true)"), Operation::chat, small_model(engine))->body;
  };
  EXPECT_EQ(at(sent(protocol::Engine::vllm), "stream_options.continuous_usage_stats"), "true");
  EXPECT_EQ(at(sent(protocol::Engine::llama_cpp), "timings_per_token"), "true");
  EXPECT_THAT(sent(protocol::Engine::plain),
              AllOf(HasSubstr(R"({"include_usage":true})"), Not(HasSubstr("timings")),
                    Not(HasSubstr("salt"))));
}

TEST(Shaping, RefusesWhatItCannotBoundAndSaysWhy) {
  const std::string picture =
      R"({{"model":"small","messages":[{{"content":[{{"image_url":{{"{}":"{}"}}}}]}}]}})";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\"model\":", "malformed"},
      {"[]", "JSON object"},
      {R"({"messages":[]})", "model:"},
      {R"({"model":"small"})", "messages: this field"},
      {chat(R"("max_tokens":-1)"), "max_tokens:"},
      {chat(R"("max_tokens":"5")"), "max_tokens:"},
      {chat(R"("max_tokens":4096)"), "context of 4096"},
      {chat(R"("n":1000)"), "n:"},
      {chat(R"("stream":"yes")"), "stream:"},
      {chat(R"("n_predict":-1)"), "n_predict:"},
      {chat(R"("messages":[])"), "twice"},
      {chat(R"("previous_response_id":"resp_1")"), "never stored"},
      {fmt::format(fmt::runtime(picture), "url", "http://example.com/a.png"), "fetches no URLs"},
      {fmt::format(fmt::runtime(picture), "\\u0075rl", "http://example.com/a.png"),
       "fetches no URLs"}};
  for (const auto& [body, why] : cases) {
    const auto shaped = shape(body);
    EXPECT_THAT(shaped ? "taken" : shaped.error().detail, HasSubstr(why)) << body;
  }
  EXPECT_FALSE(shape(R"({"model":"small","input":[{"image":"http://example.com/a.png"}]})",
                     Operation::embeddings));
  EXPECT_FALSE(
      shape(R"({"model":"small","input":"a","tools":[{"type":"mcp"}]})", Operation::responses));
  EXPECT_EQ(shape(fmt::format(fmt::runtime(picture), "url", "data:image/png;base64,AAAA"))
                ->worst_case(small_model())
                .input_tokens,
            4096);
}

TEST(Shaping, TheWorstCaseCoversEveryPromptAndChoice) {
  const auto output = [](std::string_view prompt) {
    return shape(fmt::format(R"({{"model":"small","prompt":{},"n":3,"max_tokens":10}})", prompt),
                 Operation::completions)
        ->worst_case(small_model())
        .output_tokens;
  };
  EXPECT_EQ(output(R"("a")"), 30);
  EXPECT_EQ(output("[1,2,3,4]"), 30);
  EXPECT_EQ(output(R"(["a","b"])"), 60);
  EXPECT_EQ(output("[[1,2],[3]]"), 60);
}

TEST(Replies, I4UsageIsTakenFromCompletedIncompleteAndFailedResponsesAlike) {
  const Prompt prompt =
      *shape(R"({"model":"small","input":"a","stream":true})", Operation::responses);
  for (const std::string_view end : {"completed", "incomplete", "failed"}) {
    const Filtered seen =
        filter(prompt,
               {fmt::format(
                   "event: response.{0}\ndata: "
                   "{{\"type\":\"response.{0}\",\"response\":{{\"model\":\"inner\",\"usage\":{{"
                   "\"input_tokens\":9,"
                   "\"output_tokens\":4,\"input_tokens_details\":{{\"cached_tokens\":2}}}}}}}}\n\n",
                   end)});
    EXPECT_EQ(seen.counts, (TokenCounts{1, 9, 2, 4})) << end;
    EXPECT_THAT(seen.out, AllOf(HasSubstr(fmt::format("event: response.{}\n", end)),
                                HasSubstr(R"("model":"small")")));
    EXPECT_NE(seen.end, EventFilter::End::none);
  }
}

TEST(Replies, I5TheClassesChargedAddUpToTheTotalWhenDetailsOverlap) {
  const Prompt prompt = *shape(chat());
  const auto counts = [&](int cached) {
    std::string out;
    return *gateway::pass_reply(
        prompt,
        fmt::format(
            R"({{"usage":{{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050,"prompt_tokens_details":{{"cached_tokens":{},)"
            R"("image_tokens":700,"cache_write_tokens":300}},"completion_tokens_details":{{"reasoning_tokens":40}}}}}})",
            cached),
        out);
  };
  const protocol::TokenPrices each{money("1000000"), money("1000000"), money("1000000")};
  EXPECT_EQ(counts(800), (TokenCounts{1, 1000, 800, 50}));
  for (const int cached : {800, 5000, -3}) EXPECT_EQ(each.cost_of(counts(cached)), money("1050"));
}

TEST(Replies, I8AStreamSplitAtAnyByteGivesTheSameTextAndCounts) {
  const Prompt prompt = *shape(chat(R"("stream":true)"));
  const std::string_view stream =
      ": a comment\r\n\r\n"
      "data: {\"model\":\"inner\",\"choices\":[{\"delta\":{\"content\":\"naïve 日本語 🙂 "
      "\\\"usage\\\\\"}}],\"usage\":null}\r\n\r\n"
      "data: {\"choices\":\ndata:[{\"delta\":{\"content\":\"two\"}}]}\n\n"
      "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":11,\"completion_tokens\":2}}\n\ndata: "
      "[DONE]\n\n";
  const Filtered whole = filter(prompt, {stream});
  EXPECT_EQ(whole.out,
            "data: {\"model\":\"small\",\"choices\":[{\"delta\":{\"content\":\"naïve 日本語 🙂 "
            "\\\"usage\\\\\"}}]}\n\n"
            "data: {\"choices\": [{\"delta\":{\"content\":\"two\"}}]}\n\ndata: [DONE]\n\n");
  EXPECT_EQ(whole.counts, (TokenCounts{1, 11, 0, 2}));
  for (size_t cut = 0; cut <= stream.size(); ++cut) {
    const Filtered split = filter(prompt, {stream.substr(0, cut), stream.substr(cut)});
    ASSERT_EQ(split.out, whole.out) << cut;
    ASSERT_EQ(split.counts, whole.counts) << cut;
  }
}

TEST(Replies, ADroppedStreamIsCountedByTimingsOrElseEstimated) {
  const Prompt prompt = *shape(chat(R"("stream":true)"));
  constexpr std::string_view
      kRole = "data: {\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":\"\"}}]}\n\n",
      kToken = "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n";
  const Filtered llama = filter(
      prompt,
      {"data: "
       "{\"choices\":[{}],\"timings\":{\"cache_n\":5,\"prompt_n\":3,\"predicted_n\":7}}\n\n"});
  EXPECT_EQ(llama.counts, (TokenCounts{1, 8, 5, 7}));
  EXPECT_THAT(llama.out, Not(HasSubstr("timings")));
  EXPECT_EQ(filter(prompt, {kRole, kToken, kToken}).counts,
            (TokenCounts{1, prompt.likely_input_tokens, 0, 2, 1}));
  EXPECT_EQ(filter(prompt, {": ping\n\n"}).counts, TokenCounts());
}

TEST(Replies, ADroppedStreamIsCountedOverAllItsChoicesAndPrompts) {
  const Prompt prompt =
      *shape(R"({"model":"small","prompt":["a","b"],"n":2,"stream":true})", Operation::completions);
  std::string stream;
  for (const auto& [index, input, output] :
       {std::array{0, 10, 1}, {1, 10, 4}, {0, 10, 2}, {3, 30, 5}})
    stream += fmt::format(
        "data: "
        "{{\"choices\":[{{\"index\":{}}}],\"usage\":{{\"prompt_tokens\":{},\"completion_tokens\":{}"
        "}}}}\n\n",
        index, input, output);
  EXPECT_EQ(filter(prompt, {stream}).counts, (TokenCounts{1, 40, 0, 11}));
}

TEST(Replies, AnEstimateCoversInstructionsAndTools) {
  const Prompt prompt = *shape(
      fmt::format(R"({{"model":"small","input":"a","stream":true,"instructions":"{:5000}"}})", ""),
      Operation::responses);
  EXPECT_GT(
      filter(prompt, {"data: {\"type\":\"response.output_text.delta\"}\n\n"}).counts.input_tokens,
      1000);
}

TEST(Replies, AnEventThatNeverEndsIsCutOff) {
  const Filtered seen = filter(*shape(chat(R"("stream":true)")),
                               {"data: ", std::string(EventFilter::kMostEventBytes, 'x')});
  EXPECT_EQ(seen.end, EventFilter::End::failed);
  EXPECT_THAT(seen.out, HasSubstr("an event of over 8"));
}

TEST(Replies, EachEnginesErrorsGetOpenAisShape) {
  for (const std::string_view theirs :
       {R"({"error":{"code":400,"message":"too long","type":"x"}})",
        R"({"object":"error","message":"too long","code":400})", R"({"detail":"too long"})"})
    EXPECT_EQ(
        gateway::pass_error(400, theirs),
        R"({"error":{"message":"too long","type":"invalid_request_error","param":null,"code":null}})");
  EXPECT_THAT(gateway::pass_error(500, "<html>"), HasSubstr("status 500"));
}

}  // namespace
}  // namespace sublet

// The Files and Batch API, with stand-in engines.
#include "control/inference/files.hpp"
#include "gateway/counter.hpp"
#include "protocol/openai.hpp"

namespace sublet {
namespace {

using protocol::Batch;
using protocol::BatchStatus;

std::string batch_line(int number, std::string_view more = R"("max_tokens":5)") {
  return fmt::format(
      R"({{"custom_id":"c{0}","method":"POST","url":"/v1/chat/completions","body":{1}}})", number,
      chat(fmt::format(R"("x_echo":"e{}",{})", number, more)));
}

std::string batch_lines(int count, std::string_view more = R"("max_tokens":5)") {
  std::string lines;
  for (int number = 1; number <= count; ++number) lines += batch_line(number, more) + "\n";
  return lines;
}

class Batches : public Counter {
 public:
  net::Response upload(const Party& party, std::string_view content,
                       std::string_view purpose = "batch") const {
    return must(client().send(
        {.method = "POST",
         .target = "/openai/v1/files",
         .headers = {{"authorization", "Bearer " + party.key},
                     {"content-type", "multipart/form-data; boundary=cut"}},
         .body = fmt::format(
             "--cut\r\nContent-Disposition: form-data; name=\"file\"; "
             "filename=\"a;b.jsonl\"\r\n\r\n{}\r\n"
             "--cut\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\n{}\r\n--cut--\r\n",
             content, purpose)}));
  }
  Batch start(const Party& party, std::string_view content) const {
    return must(party.send<Batch>(
        "POST", "/openai/v1/batches",
        protocol::NewBatch{at(upload(party, content).body, "id"), "/v1/chat/completions", "24h"}));
  }
  static Batch await(
      const Party& party, Batch batch,
      const std::function<bool(const Batch&)>& holds = [](const Batch& each) {
        return has_ended(each.status);
      }) {
    eventually(
        [&] { return holds(batch = party.get<Batch>("/openai/v1/batches/" + batch.id.text())); },
        "the batch get there");
    return batch;
  }
  std::string content_of(const Party& party, const std::optional<FileId>& file) const {
    return call(party, "", fmt::format("files/{}/content", file.value())).body;
  }
};
ON_BOTH_DATABASES(Batches);

TEST_P(Batches, I6I7EachLineIsStoredInOrderAndBilledOnceWhoeverReads) {
  const auto unevenly = [](Talk& talk) {
    std::this_thread::sleep_for(1ms * (talk.request.body.size() % 3));
    talk.number("x_status", 0) > 0 ? talk.answer(400, R"({"error":{"message":"too long"}})")
                                   : talk.answer_as_usual();
  };
  const FakeEngine one(unevenly), other(unevenly);
  serve({one.url(), other.url()}, R"("version":"v7","concurrency":4)");
  const std::string input = "\xEF\xBB\xBF" + batch_line(0, R"("temperature":0.5,"max_tokens":5)") +
                            "\r\n\r\n  \n" + batch_lines(199) +
                            batch_line(200, R"("x_status":400)");
  Batch batch = start(alice, input);
  {
    std::vector<std::jthread> readers(4);
    for (std::jthread& reader : readers)
      reader = std::jthread([&] { content_of(alice, await(alice, batch).output_file_id); });
  }
  batch = await(alice, batch);
  const std::string output = content_of(alice, batch.output_file_id),
                    errors = content_of(alice, batch.error_file_id);
  const auto lines = text::split(text::trim(output), '\n');
  ASSERT_THAT(lines, SizeIs(200));
  for (size_t index = 0; index < lines.size(); ++index) {
    ASSERT_EQ(at(lines[index], "custom_id"), fmt::format("c{}", index));
    ASSERT_THAT(at(lines[index], "response.body"), HasSubstr(fmt::format("\"e{}\"", index)));
  }
  EXPECT_EQ(at(lines[0], "sublet.input_sha256"),
            crypto::sha256_hex(batch_line(0, R"("temperature":0.5,"max_tokens":5)")));
  EXPECT_EQ(at(lines[0], "sublet.model_version"), "v7");
  EXPECT_EQ(at(lines[0], "sublet.settings"),
            R"({"x_echo":"e0","temperature":0.5,"max_tokens":5,"model":"small"})");
  EXPECT_EQ(at(errors, "sublet.line") + at(errors, "response.body.error.message"), "203too long");
  EXPECT_GT(std::min(one.count(), other.count()), 20);

  const auto manifest =
      alice.get<protocol::Manifest>(fmt::format("/openai/v1/batches/{}/manifest", batch.id));
  EXPECT_TRUE(manifest.complete);
  EXPECT_EQ(json::print(manifest.input),
            json::print(protocol::ManifestFile{batch.input_file_id, std::ssize(input), 201,
                                               crypto::sha256_hex(input)}));
  EXPECT_EQ(manifest.output->sha256, crypto::sha256_hex(output));
  // 200 lines of 10 and 5 tokens, at half price.
  EXPECT_EQ(manifest.amount, money("0.003"));
  EXPECT_EQ(used(alice).amount, money("0.003"));
  EXPECT_EQ(cloud.available(alice), money("999.997"));
}

TEST_P(Batches, EachBadLineIsReportedWithItsNumberAndNothingRuns) {
  const FakeEngine engine;
  serve({engine.url()});
  std::string other_model = batch_line(9);
  other_model.replace(other_model.find("small"), 5, "large");
  const Batch batch = await(
      alice,
      start(alice,
            fmt::format("{0}\n\n{{oops\n{0}\n{1}\n{2}\n{3}\n\xFF\n", batch_line(1),
                        batch_line(2, R"("stream":true)"),
                        R"({"custom_id":"x","method":"POST","url":"/v1/embeddings","body":{}})",
                        other_model)));
  EXPECT_EQ(batch.status, BatchStatus::failed);
  std::vector<std::string> found;
  for (const protocol::LineError& error : batch.errors.value().data)
    found.push_back(fmt::format("{} {}", *error.line, error.code));
  EXPECT_THAT(found, ElementsAre("3 invalid_json_line", "4 duplicate_custom_id", "5 invalid_value",
                                 "6 invalid_url", "7 model_not_found", "8 invalid_json_line"));
  EXPECT_EQ(await(alice, start(alice, "\n\n")).errors.value().data.at(0).code, "empty_file");
  EXPECT_EQ(engine.count(), 0);
}

TEST_P(Batches, FilesAreWholeSealedTheirOwnersAndForgottenInTime) {
  std::string content;
  for (int number = 0; content.size() < 3 * kMiB / 2; ++number)
    content += fmt::format("a secret prompt {}\r\n--cu", number);
  const auto file = must(json::parse<protocol::OpenAiFile>(upload(alice, content).body));
  EXPECT_EQ(file.filename, "a;b.jsonl");
  EXPECT_TRUE(content_of(alice, file.id) == content);
  EXPECT_EQ(at(content_of(bob, file.id), "error.code"), "not_found");
  const auto parts = [&] {
    return must(cloud.database().read(
        [](Tx& tx) { return tx.select<std::string>("SELECT sealed FROM file_parts"); }));
  };
  const size_t stored = parts().size();
  EXPECT_GT(stored, 1);
  EXPECT_FALSE(parts().front().contains("secret"));

  EXPECT_EQ(at(upload(alice, content, "fine-tune").body, "error.param"), "purpose");
  EXPECT_THAT(upload(alice, "").body, HasSubstr("it is empty"));
  eventually([&] { return parts().size() == stored; }, "the refused file's parts removed");
  EXPECT_THAT(alice.get<protocol::FileList>("/openai/v1/files").data, SizeIs(1));
  cloud.clock.advance(31 * 24h);
  must(cloud.database().write(&control::inference::forget_old_files));
  EXPECT_THAT(parts(), IsEmpty());
}

TEST_P(Batches, OneThatIsCancelledOrExpiresKeepsAndBillsItsFinishedLines) {
  const FakeEngine engine([](Talk& talk) {
    talk.member("x_silent").empty() ? talk.answer_as_usual() : talk.await_hang_up();
  });
  serve({engine.url()});
  const std::string input = batch_lines(3) + batch_line(4, R"("x_silent":1)");
  const auto has_three = [](const Batch& each) { return each.request_counts.completed == 3; };
  Batch cancelled = await(alice, start(alice, input), has_three),
        expired = await(alice, start(alice, input), has_three);
  EXPECT_EQ(alice.raw("DELETE", "/openai/v1/files/" + cancelled.input_file_id.text()).status, 409);
  must(alice.fetch("POST", fmt::format("/openai/v1/batches/{}/cancel", cancelled.id)));
  cancelled = await(alice, cancelled);
  EXPECT_EQ(cancelled.status, BatchStatus::cancelled);
  EXPECT_EQ(std::ranges::count(content_of(alice, cancelled.output_file_id), '\n'), 3);

  close();
  cloud.clock.advance(24h);
  open();
  expired = await(alice, expired);
  EXPECT_EQ(expired.status, BatchStatus::expired);
  const std::string errors = content_of(alice, expired.error_file_id);
  EXPECT_EQ(at(errors, "custom_id") + " " + at(errors, "error.code"), "c4 batch_expired");
  EXPECT_FALSE(
      alice.get<protocol::Manifest>(fmt::format("/openai/v1/batches/{}/manifest", expired.id))
          .complete);
  EXPECT_EQ(used(alice).requests, 6);
}

TEST_P(Batches, WaitForCreditAndNeverOverspend) {
  const FakeEngine engine;
  serve({engine.url()});
  const Party poor = cloud.add_tenant("poor", "0.05");
  const Batch batch =
      await(poor, start(poor, batch_lines(6, R"("max_tokens":10000)")), [](const Batch& each) {
        // A gateway's limit errs on the low side for a moment after each result, so it may wait
        // sooner too.
        return each.request_counts.completed >= 2 &&
               each.waiting_for.value_or("").contains("add some");
      });
  EXPECT_EQ(batch.request_counts.completed, 2);
  EXPECT_GT(cloud.available(poor), Money());
  cloud.add_credit(poor, "1");
  EXPECT_EQ(await(poor, batch).request_counts.completed, 6);
  EXPECT_EQ(engine.count(), 6);
}

TEST_P(Batches, WaitOutAnOutageAndForRoomForTheirResults) {
  cloud.policy.inference.files_per_org = {20 * kKiB};
  std::atomic<bool> is_loading = true;
  const FakeEngine engine([&](Talk& talk) {
    is_loading ? talk.answer(503, "{}")
               : talk.answer(200, fmt::format(R"({{"text":"{:8000}"}})", ""));
  });
  serve({engine.url()}, R"("concurrency":1)");
  const std::string other = at(upload(alice, std::string(18'000, 'x')).body, "id");
  Batch batch = start(alice, batch_lines(4));
  eventually([&] { return engine.count() > 12; }, "each line tried more than three times");
  is_loading = false;
  batch = await(alice, batch, [](const Batch& each) { return each.request_counts.completed >= 3; });
  EXPECT_THAT(alice
                  .raw("POST", "/openai/v1/batches",
                       json::print(protocol::NewBatch{other, "/v1/embeddings", "24h"}))
                  .body,
              HasSubstr("no room for more results"));
  must(alice.fetch("DELETE", "/openai/v1/files/" + other));
  EXPECT_EQ(await(alice, batch).request_counts.completed, 4);
}

TEST_P(Batches, LeaveSlotsForRequestsThatSomebodyWaitsOn) {
  const FakeEngine engine([](Talk& talk) {
    talk.member("x_silent").empty() ? talk.answer_as_usual() : talk.await_hang_up();
  });
  serve({engine.url()}, R"("concurrency":4)");
  start(alice, batch_lines(20, R"("x_silent":1)"));
  eventually([&] { return engine.count() == 3; }, "the batch take its slots");
  EXPECT_EQ(call(bob, chat()).status, 200);
  EXPECT_EQ(engine.count(), 4);
}

}  // namespace
}  // namespace sublet

// The messages between the server and its agents. A supplier's agent may send anything.
#include "base/json.hpp"
#include "fuzz/fuzzer.hpp"
#include "protocol/node_link.hpp"

namespace sublet::fuzz {
namespace {

// Parts of a message are stored as JSON, so one that does not read back would spoil its row.
template <class Message>
void check_message(std::string_view input) {
  const auto message = json::parse<Message>(input, json::Reading::tolerant);
  if (!message) return expect_fit_to_show(message.error());
  const std::string printed = json::print(*message);
  for (const json::Writing writing : {json::Writing::canonical, json::Writing::skip_null}) {
    const auto again = json::parse<Message>(json::print(*message, writing), json::Reading::request);
    expect_same(again ? json::print(*again) : again.error().detail, printed,
                "a message reads back");
  }
}

const Fuzzer kAgentReports("agent_reports", 15000, &check_message<protocol::Report>);
const Fuzzer kAgentOrders("agent_orders", 15000, &check_message<protocol::Desired>);

const Fuzzer kAgentNotes("agent_notes", 10000, [](std::string_view input) {
  check_message<protocol::JoinRequest>(input);
  check_message<protocol::PodOutput>(input);
  check_message<protocol::News>(input);
  check_message<protocol::Receipt>(input);
  auto invitation = protocol::Invitation::from_token(input);
  if (!invitation) invitation = json::parse<protocol::Invitation>(input);
  if (!invitation) return;
  const auto again = protocol::Invitation::from_token(invitation->token());
  expect(again && json::print(*again) == json::print(*invitation), "a join token reads back");
});

}  // namespace
}  // namespace sublet::fuzz

// sublet tickets, and sublet admin tickets
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "protocol/support.hpp"

namespace sublet::cli {
namespace {

using protocol::Ticket;
using protocol::TicketThread;

std::string describe(const protocol::SupportClock& clock) {
  if (clock.state == protocol::ClockState::not_started) return "not started";
  return fmt::format("{}, {} of {}{}", name_of(clock.state), elapsed(clock.covered_seconds),
                     clock.target ? format_duration(*clock.target) : "no target",
                     clock.breached ? " (MISSED)" : "");
}

void print_thread(const TicketThread& thread) {
  const Ticket& ticket = thread.ticket;
  std::vector<Row> rows{{"Ticket", fmt::format("{} ({})", ticket.subject, ticket.id)},
                        {"State", fmt::format("{} {}, on the tier {}", name_of(ticket.state),
                                              name_of(ticket.kind), ticket.tier.name)}};
  if (ticket.lease)
    rows.push_back(
        {"Lease", fmt::format("{} ({})", ticket.lease_name.value_or(""), *ticket.lease)});
  for (const protocol::SupportClock& clock : ticket.clocks)
    rows.push_back({std::string(name_of(clock.kind)), describe(clock)});
  print_rows(rows);
  for (const protocol::TicketMessage& message : thread.messages) {
    print_line("");
    print_line(fmt::format("{} UTC, {}{}:", clock_time(message.at), message.author,
                           message.internal     ? " (internal note)"
                           : message.from_staff ? " (staff)"
                                                : ""));
    for (const std::string_view line : text::split(text::trim(message.text), '\n'))
      print_line(fmt::format("  {}", line));
  }
}

Result<std::string> text_of(const Given& given) {
  return given.text("TEXT") == "-" ? read_input("-") : given.text("TEXT");
}

// A command that posts what `read` makes of its options.
template <class Read>
auto posting(Role side, std::string_view action, Read read) {
  return as(side, [=](Api& api, const Given& given) -> Result<> {
    return show(
        given,
        api.send<TicketThread>("POST", path_to(v1(side, "/tickets"), given.text("TICKET"), action),
                               TRY(read(given))),
        &print_thread);
  });
}

Result<> open_ticket(Api& api, const Given& given) {
  const protocol::NewTicket request{given.text("SUBJECT"), TRY(text_of(given)),
                                    TRY(given.get<protocol::TicketKind>("--kind")),
                                    TRY(given.get("--lease"))};
  return show(given, api.send<TicketThread>("POST", "/v1/tickets", request), &print_thread);
}

Result<> show_time(Api& api, const Given& given) {
  const net::Form query = query_from(given, {"from", "to"});
  return show(given,
              api.get<protocol::SupportTime>("/operator/v1/support-time?" + net::encode(query)),
              [](const protocol::SupportTime& spent) {
                std::vector<Row> rows{{"CUSTOMER", "TICKETS", "MINUTES"}};
                for (const auto& each : spent.customers)
                  rows.push_back({each.organisation, std::to_string(each.tickets),
                                  std::to_string(each.minutes)});
                print_rows(rows);
              });
}

}  // namespace

Command ticket_commands(Role side) {
  const std::string path = v1(side, "/tickets");
  const Option ticket = argument("TICKET", "Its id"),
               text = argument("TEXT", "The message, or - for standard input");
  std::vector<Command> commands{
      {"ls",
       "List tickets",
       {flag("-a,--all", "Include those that are resolved"), json_flag()},
       as(side,
          [=](Api& api, const Given& given) {
            return show_list(
                given, api.list<Ticket>(fmt::format("{}?unresolved={}", path, !given.has("--all"))),
                {"ID", "STATE", "KIND", "ORGANISATION", "SUBJECT"}, "There are no tickets.",
                [](const Ticket& each) -> Row {
                  return {each.id.text(), std::string(name_of(each.state)),
                          std::string(name_of(each.kind)), each.organisation, each.subject};
                });
          })},
      {"show",
       "Read a ticket and its clocks",
       {ticket, json_flag()},
       as(side, [=](Api& api, const Given& given) {
         return show(given, api.get<TicketThread>(path_to(path, given.text("TICKET"))),
                     &print_thread);
       })}};
  if (side == Role::tenant) {
    commands.insert(
        commands.end(),
        {{"open",
          "Open a ticket",
          {argument("SUBJECT", "One line"),
           text,
           {"--lease", "LEASE", "Attaches its timeline"},
           {"--kind", "KIND", "question, problem or outage (question)"},
           json_flag()},
          as(side, &open_ticket)},
         {"reply",
          "Reply to a ticket",
          {ticket, text, json_flag()},
          posting(side, "/messages",
                  [](const Given& given) -> Result<protocol::TicketReply> {
                    return protocol::TicketReply{TRY(text_of(given))};
                  })},
         {"resolve",
          "Mark a ticket as resolved",
          {ticket, json_flag()},
          posting(side, "/resolve", [](const Given&) { return Result<protocol::Nothing>(); })}});
    return group("tickets", "Ask the operator for support", commands);
  }
  commands.insert(
      commands.end(),
      {{"reply",
        "Reply to a ticket",
        {ticket, text, flag("--internal", "A note that only staff can read"), json_flag()},
        posting(side, "/messages",
                [](const Given& given) -> Result<protocol::StaffReply> {
                  return protocol::StaffReply{TRY(text_of(given)), given.has("--internal")};
                }),
        "Only a person's reply stops the clock for a first response, so use `sublet login` first."},
       {"mark",
        "Start or stop a ticket's clocks",
        {ticket,
         argument("MILESTONE",
                  "taken_up, outage_found, restored, hardware_fault_found, hardware_replaced or "
                  "resolved"),
         json_flag()},
        posting(side, "/milestones",
                [](const Given& given) -> Result<protocol::TicketMilestone> {
                  return protocol::TicketMilestone{
                      *TRY(given.get<protocol::Milestone>("MILESTONE"))};
                })},
       {"log",
        "Log time spent on a ticket",
        {ticket, argument("MINUTES", "Up to 1440"), json_flag()},
        posting(side, "/time",
                [](const Given& given) -> Result<protocol::TimeSpent> {
                  return protocol::TimeSpent{*TRY(given.get<int64_t>("MINUTES"))};
                })},
       {"time",
        "Show the time spent on each customer",
        {{"--from", "TIME", "A date or an RFC 3339 time (the start of this month, UTC)"},
         {"--to", "TIME", "Not included (now)"},
         json_flag()},
        as(side, &show_time)}});
  return group("tickets", "Answer customers' tickets", commands);
}

}  // namespace sublet::cli

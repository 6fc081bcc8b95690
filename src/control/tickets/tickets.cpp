#include "control/tickets/tickets.hpp"

#include "base/json.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/notices.hpp"
#include "control/tickets/tiers.hpp"

namespace sublet::control::tickets {
namespace {

using protocol::ClockKind;
using protocol::Milestone;
using protocol::NoticeType;
using protocol::TicketState;

constexpr size_t kMostTextBytes = 20 * kKiB;
constexpr int64_t kMostMessages = 500;
constexpr identity::Throttle kMessages{"support messages", 60, 1h};

// A clock that is started again goes on from its first start: the fix did not hold.
void start(Ticket& ticket, ClockKind clock, Time now) {
  ticket.clocks.try_emplace(std::string(name_of(clock)), Stopwatch{now})
      .first->second.stopped_at.reset();
}

bool stop(Ticket& ticket, ClockKind clock, Time now) {
  const auto running = ticket.clocks.find(std::string(name_of(clock)));
  if (running == ticket.clocks.end()) return false;
  if (!running->second.stopped_at) running->second.stopped_at = now;
  return true;
}

Result<> append(Tx& tx, Ticket& ticket, const Author& author, const protocol::StaffReply& message) {
  TRY(about("text", check_prose(message.text, kMostTextBytes)));
  const auto count =
      TRY(tx.value<int64_t>("SELECT COUNT(*) FROM ticket_messages WHERE ticket = ?", ticket.id));
  if (!author.is_staff) {
    if (count >= kMostMessages)
      return fail(ErrorKind::conflict, "limit_reached",
                  "a ticket has at most {} messages; open another", kMostMessages);
    TRY(kMessages.take(tx, ticket.org.text()));
  }
  TRY(tx.execute("INSERT INTO ticket_messages (ticket, number, message) VALUES (?, ?, ?)",
                 ticket.id, count + 1,
                 protocol::TicketMessage{count + 1, tx.now(), author.name, author.is_staff,
                                         message.internal, message.text}));
  ticket.updated_at = tx.now();
  return tx.update(ticket);
}

notifications::News news_of(const Ticket& ticket, NoticeType type, std::string_view heading,
                            std::string message) {
  return {type,
          ticket.org,
          ticket.project,
          ticket.id.text(),
          fmt::format("{}: {}", heading, ticket.subject),
          std::move(message),
          "/tickets/" + ticket.id.text()};
}

// Returns the line for the conversation.
Result<std::string> move_clocks(Ticket& ticket, Milestone milestone, Time now) {
  const auto not_started = [](std::string_view first) {
    return invalid("milestone: that clock has not started; record {} first", first);
  };
  switch (milestone) {
    case Milestone::taken_up:
      return "The ticket has been taken up.";
    case Milestone::outage_found:
      ticket.kind = protocol::TicketKind::outage;
      start(ticket, ClockKind::restoration, ticket.created_at);
      return "This is being treated as an outage.";
    case Milestone::restored:
      if (!stop(ticket, ClockKind::restoration, now)) return not_started("outage_found");
      return "Service has been restored.";
    case Milestone::hardware_fault_found:
      start(ticket, ClockKind::hardware_replacement, now);
      return "A hardware fault was found.";
    case Milestone::hardware_replaced:
      if (!stop(ticket, ClockKind::hardware_replacement, now))
        return not_started("hardware_fault_found");
      return "The faulty hardware has been replaced.";
    case Milestone::resolved:
      break;
  }
  for (auto& [kind, clock] : ticket.clocks) clock.stopped_at = clock.stopped_at.value_or(now);
  ticket.state = TicketState::resolved;
  return "The ticket has been resolved.";
}

}  // namespace

Result<Ticket> ticket(Tx& tx, const std::optional<identity::Tenant>& tenant, std::string_view id) {
  auto found = TRY(tx.find<Ticket>("WHERE id = ?", id));
  if (!found || (tenant && (found->org != tenant->org || !tenant->covers(found->project)))) {
    return not_found("there is no ticket \"{}\"", text::printable(id));
  }
  return *std::move(found);
}

Result<store::PageOf<Ticket>> list(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                   const protocol::TicketListQuery& query,
                                   const store::PageRequest& page) {
  store::Where where = tenant ? tenant->rows() : store::Where();
  if (query.unresolved) where.add("state <> 'resolved'");
  return store::page<Ticket>(tx, page, where.given("lease = ?", query.lease));
}

Result<Ticket> lock(Tx& tx, const Ticket& ticket) {
  TRY(tx.lock(Ticket::kTable, ticket.id.text()));
  return tickets::ticket(tx, std::nullopt, ticket.id.text());
}

Result<std::vector<protocol::TicketMessage>> messages_of(Tx& tx, const TicketId& ticket) {
  std::vector<protocol::TicketMessage> messages;
  for (const std::string& stored : TRY(tx.select<std::string>(
           "SELECT message FROM ticket_messages WHERE ticket = ? ORDER BY number", ticket))) {
    messages.push_back(TRY(json::parse<protocol::TicketMessage>(stored)));
  }
  return messages;
}

Result<Ticket> open(Tx& tx, const identity::Tenant& tenant, const Author& author,
                    const protocol::NewTicket& request) {
  const protocol::Organisation org = TRY(identity::organisation(tx, tenant.org.text()));
  Ticket ticket{.id = tx.new_id<TicketId>(),
                .org = org.id,
                .subject = std::string(text::trim(request.subject)),
                .kind = request.kind.value_or(protocol::TicketKind::question),
                .tier = TRY(tier(tx, org.support_tier)),
                .created_at = tx.now()};
  TRY(about("subject", check_label(ticket.subject)));
  // So that someone confined to projects can read what they have opened.
  if (tenant.projects) ticket.project = tenant.projects->front();
  if (request.lease) {
    const leases::Lease lease = TRY(about("lease", leases::visible_to(tx, tenant, *request.lease)));
    ticket.lease = lease.id;
    ticket.project = lease.project;
  }
  start(ticket, ClockKind::intake, ticket.created_at);
  start(ticket, ClockKind::first_response, ticket.created_at);
  if (ticket.kind == protocol::TicketKind::outage)
    start(ticket, ClockKind::restoration, ticket.created_at);
  TRY(tx.insert(ticket));
  TRY(append(tx, ticket, author, {request.text}));
  TRY(notifications::tell_staff(
      tx, news_of(ticket, NoticeType::ticket_opened,
                  fmt::format("New {} from {}", name_of(ticket.kind), org.name), request.text)));
  return ticket;
}

Result<> reply(Tx& tx, Ticket& ticket, const Author& author, const protocol::StaffReply& message) {
  if (author.is_staff) stop(ticket, ClockKind::intake, tx.now());
  if (message.internal) return append(tx, ticket, author, message);
  if (author.is_staff && author.is_person) stop(ticket, ClockKind::first_response, tx.now());
  if (!author.is_staff) ticket.state = TicketState::open;
  if (author.is_staff && author.is_person && ticket.state == TicketState::open)
    ticket.state = TicketState::waiting;
  TRY(append(tx, ticket, author, message));
  return (author.is_staff ? notifications::tell_tenant : notifications::tell_staff)(
      tx, news_of(ticket, NoticeType::ticket_replied, "Re", message.text));
}

Result<> reach(Tx& tx, Ticket& ticket, const Author& author, Milestone milestone) {
  if (ticket.state == TicketState::resolved) {
    if (milestone == Milestone::resolved) return {};
    ticket.state = TicketState::open;
  }
  stop(ticket, ClockKind::intake, tx.now());
  const std::string line = TRY(move_clocks(ticket, milestone, tx.now()));
  TRY(append(tx, ticket, author, {line}));
  if (milestone != Milestone::resolved || !author.is_staff) return {};
  return notifications::tell_tenant(tx, news_of(ticket, NoticeType::ticket_resolved, "Resolved",
                                                line + " Reply to open it again."));
}

}  // namespace sublet::control::tickets

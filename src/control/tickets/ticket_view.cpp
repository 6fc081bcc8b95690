#include "control/tickets/ticket_view.hpp"

#include "control/leases/timeline.hpp"
#include "control/tickets/covered_hours.hpp"
#include "control/tickets/tiers.hpp"
#include "control/tickets/time_spent.hpp"

namespace sublet::control::tickets {
namespace {

protocol::SupportClock clock_of(const Ticket& ticket, protocol::ClockKind kind, Time now) {
  protocol::SupportClock clock{.kind = kind, .target = target_of(ticket.tier, kind)};
  const auto started = ticket.clocks.find(std::string(name_of(kind)));
  if (started == ticket.clocks.end()) return clock;
  const auto& [from, to] = started->second;
  const Duration covered = covered_between(ticket.tier.hours, from, to.value_or(now));
  clock.state = to ? protocol::ClockState::stopped : protocol::ClockState::running;
  clock.started_at = from;
  clock.stopped_at = to;
  clock.covered_seconds = covered / 1s;
  clock.breached = clock.target && covered > *clock.target;
  if (clock.target) clock.due_at = after_covered(ticket.tier.hours, from, *clock.target);
  return clock;
}

}  // namespace

Result<protocol::Ticket> view_of(Tx& tx, const Ticket& ticket) {
  protocol::Ticket view{
      ticket.id,    ticket.org,        TRY(identity::organisation(tx, ticket.org.text())).name,
      ticket.lease, std::nullopt,      ticket.subject,
      ticket.kind,  ticket.state,      ticket.tier,
      {},           ticket.created_at, ticket.updated_at};
  if (ticket.lease) view.lease_name = TRY(leases::find(tx, *ticket.lease))->name;
  for (size_t kind = 0; kind < shape_of<protocol::ClockKind>().choices.size(); ++kind) {
    view.clocks.push_back(clock_of(ticket, static_cast<protocol::ClockKind>(kind), tx.now()));
  }
  return view;
}

Result<protocol::TicketThread> thread_of(Tx& tx, const Ticket& ticket, bool for_staff) {
  protocol::TicketThread thread{TRY(view_of(tx, ticket)), TRY(messages_of(tx, ticket.id))};
  if (for_staff) {
    thread.minutes_spent = TRY(minutes_on(tx, ticket.id));
  } else {
    std::erase_if(thread.messages, [](const auto& message) { return message.internal; });
    for (int64_t number = 0; auto& message : thread.messages) message.number = ++number;
  }
  if (!ticket.lease) return thread;
  const auto newest = TRY(leases::timeline(tx, *ticket.lease, {.limit = 200, .backwards = true}));
  for (auto row = newest.rows.rbegin(); row != newest.rows.rend(); ++row)
    thread.timeline.push_back(row->view());
  return thread;
}

}  // namespace sublet::control::tickets

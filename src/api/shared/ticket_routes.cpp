// Support tickets, from both sides.
#include "api/service.hpp"
#include "control/metering/usage.hpp"
#include "control/tickets/ticket_view.hpp"
#include "control/tickets/time_spent.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Permission;
using protocol::TicketThread;
using tickets::Author;
using tickets::Ticket;

// A handler that makes one change to the locked ticket, and replies with its thread.
template <class Input, class Change>
auto changing(Change change) {
  return [change](Call& call, const Input& input) -> Result<TicketThread> {
    Ticket ticket =
        TRY(tickets::lock(call.tx, TRY(tickets::ticket(call.tx, call.caller.scope(), call.id()))));
    TRY(change(call.tx, ticket, author_of(call.caller), input));
    return tickets::thread_of(call.tx, ticket, call.caller.is_staff);
  };
}

void add_tenant_routes(Routes& routes) {
  constexpr Permission kUser = Permission::use_support;
  routes.add("POST", "/v1/tickets", {"openTicket", "Open a ticket", kUser, 201},
             [](Call& call, const protocol::NewTicket& request) -> Result<TicketThread> {
               const Ticket ticket =
                   TRY(tickets::open(call.tx, call.tenant(), author_of(call.caller), request));
               call.visit.trail.resource = ticket.id.text();
               return tickets::thread_of(call.tx, ticket, false);
             });
  routes.add("POST", "/v1/tickets/{id}/messages",
             {"replyToTicket", "Reply to a ticket", kUser, 201},
             changing<protocol::TicketReply>(
                 [](Tx& tx, Ticket& ticket, const Author& author, const auto& reply) {
                   return tickets::reply(tx, ticket, author, {reply.text});
                 }));
  routes.add("POST", "/v1/tickets/{id}/resolve",
             {"resolveTicket", "Mark a ticket as resolved", kUser},
             changing<Nothing>([](Tx& tx, Ticket& ticket, const Author& author, const Nothing&) {
               return tickets::reach(tx, ticket, author, protocol::Milestone::resolved);
             }));
}

void add_staff_routes(Routes& routes) {
  constexpr Permission kSupport = Permission::serve_customers;
  routes.add("POST", "/operator/v1/tickets/{id}/messages",
             {"replyToTicket", "Reply to a ticket, or add a note", kSupport, 201},
             changing<protocol::StaffReply>(&tickets::reply));
  routes.add(
      "POST", "/operator/v1/tickets/{id}/milestones",
      {"reachMilestone", "Start or stop a ticket's clocks", kSupport, 201, Trace::with_input},
      changing<protocol::TicketMilestone>(
          [](Tx& tx, Ticket& ticket, const Author& author, const auto& reached) {
            return tickets::reach(tx, ticket, author, reached.milestone);
          }));
  routes.add("POST", "/operator/v1/tickets/{id}/time",
             {"logTime", "Log time spent on a ticket", kSupport, 201},
             changing<protocol::TimeSpent>(
                 [](Tx& tx, Ticket& ticket, const Author& author, const auto& spent) {
                   return tickets::log_time(tx, ticket, author, spent.minutes);
                 }));
  routes.add("GET", "/operator/v1/support-time",
             {"getSupportTime", "Show the time spent on each customer", Permission::read_cloud},
             [](Call& call, const protocol::UsageQuery& query) -> Result<protocol::SupportTime> {
               const auto [from, to] = TRY(metering::period_of(query, call.tx.now()));
               return tickets::time_by_customer(call.tx, from, to);
             });
}

}  // namespace

void add_ticket_routes(Routes& routes) {
  const Requirement reader = routes.either(Permission::use_support, Permission::read_cloud);
  routes.add(
      "GET", routes.v1("/tickets"), {"listTickets", "List tickets", reader},
      [](Call& call,
         const protocol::TicketListQuery& query) -> Result<protocol::Page<protocol::Ticket>> {
        return present(TRY(tickets::list(call.tx, TRY(scope_asked_for(call, query.org)), query,
                                         TRY(page_of(query)))),
                       [&](const Ticket& ticket) {
                         call.visit.trail.orgs.insert(ticket.org);
                         return tickets::view_of(call.tx, ticket);
                       });
      });
  routes.add("GET", routes.v1("/tickets/{id}"),
             {"getTicket", "Read a ticket, with its lease's timeline", reader},
             [](Call& call, const Nothing&) -> Result<TicketThread> {
               return tickets::thread_of(
                   call.tx, TRY(tickets::ticket(call.tx, call.caller.scope(), call.id())),
                   call.caller.is_staff);
             });
  routes.for_staff() ? add_staff_routes(routes) : add_tenant_routes(routes);
}

}  // namespace sublet::api

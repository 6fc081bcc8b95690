// Tickets, their messages and their clocks.
#pragma once

#include "control/leases/lease.hpp"
#include "protocol/support.hpp"

namespace sublet::control::tickets {

struct Stopwatch {
  Time started_at;
  std::optional<Time> stopped_at;
};
SUBLET_RECORD(Stopwatch, started_at, stopped_at)

struct Ticket {
  static constexpr std::string_view kTable = "tickets";

  TicketId id;
  OrgId org;
  std::optional<ProjectId> project;
  std::optional<LeaseId> lease;
  std::string subject;
  protocol::TicketKind kind{};
  protocol::TicketState state{};
  protocol::SupportTier tier;
  std::map<std::string, Stopwatch> clocks;  // Those that have started, by kind.
  Time created_at;
  Time updated_at;
};
SUBLET_RECORD(Ticket, id, org, project, lease, subject, kind, state, tier, clocks, created_at,
              updated_at)

struct Author {
  std::string name;
  bool is_staff = false;
  bool is_person = false;  // A program's reply is no first response.
};

// With no tenant, anybody's.
Result<Ticket> ticket(Tx& tx, const std::optional<identity::Tenant>& tenant, std::string_view id);
Result<store::PageOf<Ticket>> list(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                   const protocol::TicketListQuery& query,
                                   const store::PageRequest& page);
// Reads it afresh. Hold this before any change.
Result<Ticket> lock(Tx& tx, const Ticket& ticket);
Result<std::vector<protocol::TicketMessage>> messages_of(Tx& tx, const TicketId& ticket);

Result<Ticket> open(Tx& tx, const identity::Tenant& tenant, const Author& author,
                    const protocol::NewTicket& request);
Result<> reply(Tx& tx, Ticket& ticket, const Author& author, const protocol::StaffReply& message);
Result<> reach(Tx& tx, Ticket& ticket, const Author& author, protocol::Milestone milestone);

}  // namespace sublet::control::tickets

// A ticket as it is shown, with its clocks worked out.
#pragma once

#include "control/tickets/tickets.hpp"

namespace sublet::control::tickets {

Result<protocol::Ticket> view_of(Tx& tx, const Ticket& ticket);
// Internal notes and time spent are for staff alone.
Result<protocol::TicketThread> thread_of(Tx& tx, const Ticket& ticket, bool for_staff);

}  // namespace sublet::control::tickets

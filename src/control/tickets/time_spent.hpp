// The time that staff spend on tickets, and so on each customer.
#pragma once

#include "control/tickets/tickets.hpp"

namespace sublet::control::tickets {

Result<> log_time(Tx& tx, const Ticket& ticket, const Author& author, int64_t minutes);
Result<int64_t> minutes_on(Tx& tx, const TicketId& ticket);
Result<protocol::SupportTime> time_by_customer(Tx& tx, Time from, Time to);

}  // namespace sublet::control::tickets

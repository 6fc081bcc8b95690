#include "control/tickets/time_spent.hpp"

namespace sublet::control::tickets {

Result<> log_time(Tx& tx, const Ticket& ticket, const Author& author, int64_t minutes) {
  constexpr int64_t kDay = 1440;
  if (minutes == 0 || minutes > kDay || minutes < -kDay)
    return invalid("minutes: use 1 to {}, or a negative number to correct a mistake", kDay);
  if (TRY(minutes_on(tx, ticket.id)) + minutes < 0)
    return invalid("minutes: that is more than has been logged");
  TRY(tx.execute("INSERT INTO ticket_time (ticket, author, minutes, at) VALUES (?, ?, ?, ?)",
                 ticket.id, author.name, minutes, tx.now()));
  return {};
}

Result<int64_t> minutes_on(Tx& tx, const TicketId& ticket) {
  return tx.value<int64_t>("SELECT COALESCE(SUM(minutes), 0) FROM ticket_time WHERE ticket = ?",
                           ticket);
}

Result<protocol::SupportTime> time_by_customer(Tx& tx, Time from, Time to) {
  return protocol::SupportTime{
      from, to,
      TRY(tx.select<protocol::CustomerTime>(
          "SELECT org, name, COUNT(DISTINCT ticket), SUM(minutes) FROM ticket_time JOIN tickets ON "
          "tickets.id = ticket "
          "JOIN organisations ON organisations.id = org WHERE at >= ? AND at < ? GROUP BY org, "
          "name ORDER BY SUM(minutes) DESC, org LIMIT 1000",
          from, to))};
}

}  // namespace sublet::control::tickets

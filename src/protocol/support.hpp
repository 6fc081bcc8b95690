// Support tiers and tickets on the wire.
#pragma once

#include "protocol/leases.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Weekday, monday, tuesday, wednesday, thursday, friday, saturday, sunday)

struct CoveredHours {
  std::vector<Weekday> days;
  std::string from;
  std::string to;
  std::string time_zone;

  static constexpr Note kNotes[] = {{"from", "Such as `09:00`."},
                                    {"to", "Later than `from`, up to `24:00`."},
                                    {"time_zone", "Such as `UTC` or `Europe/Berlin`."}};
};
SUBLET_RECORD(CoveredHours, days, from, to, time_zone)

struct SupportTier {
  std::string id;
  std::string name;
  CoveredHours hours;
  std::optional<Duration> intake;
  std::optional<Duration> first_response;
  std::optional<Duration> restoration;
  std::optional<Duration> hardware_replacement;

  static constexpr Note kNotes[] = {
      {"intake",
       "Covered time until staff take the ticket up. For each clock, null promises nothing."},
      {"first_response", "Covered time until a person replies."},
      {"restoration", "Covered time until an outage is over."},
      {"hardware_replacement",
       "Covered time from finding a hardware fault to replacing the part."}};
};
SUBLET_RECORD(SupportTier, id, name, hours, intake, first_response, restoration,
              hardware_replacement)

SUBLET_ENUM(TicketKind, question, problem, outage, billing)
SUBLET_ENUM(TicketState, open, waiting, resolved)
SUBLET_ENUM(ClockKind, intake, first_response, restoration, hardware_replacement)
SUBLET_ENUM(ClockState, not_started, running, stopped)

struct SupportClock {
  ClockKind kind{};
  ClockState state{};
  std::optional<Duration> target;
  int64_t covered_seconds = 0;
  bool breached = false;
  std::optional<Time> started_at;
  std::optional<Time> due_at;
  std::optional<Time> stopped_at;

  static constexpr Note kNotes[] = {
      {"covered_seconds", "The time that it has run within the tier's hours."}};
};
SUBLET_RECORD(SupportClock, kind, state, target, covered_seconds, breached, started_at, due_at,
              stopped_at)

struct Ticket {
  TicketId id;
  OrgId org;
  std::string organisation;
  std::optional<LeaseId> lease;
  std::optional<std::string> lease_name;
  std::string subject;
  TicketKind kind{};
  TicketState state{};
  SupportTier tier;
  std::vector<SupportClock> clocks;
  Time created_at;
  Time updated_at;

  static constexpr Note kNotes[] = {
      {"state", "`open` waits for staff, and `waiting` for the customer."},
      {"tier", "Frozen when the ticket was opened."}};
};
SUBLET_RECORD(Ticket, id, org, organisation, lease, lease_name, subject, kind, state, tier, clocks,
              created_at, updated_at)

struct TicketMessage {
  int64_t number = 0;
  Time at;
  std::string author;
  bool from_staff = false;
  bool internal = false;
  std::string text;

  static constexpr Note kNotes[] = {{"internal", "A note that only staff can read."}};
};
SUBLET_RECORD(TicketMessage, number, at, author, from_staff, internal, text)

struct TicketThread {
  Ticket ticket;
  std::vector<TicketMessage> messages;
  std::vector<TimelineEntry> timeline;
  std::optional<int64_t> minutes_spent;

  static constexpr Note kNotes[] = {{"timeline", "The newest 200 entries of the lease's."},
                                    {"minutes_spent", "Given only to staff."}};
};
SUBLET_RECORD(TicketThread, ticket, messages, timeline, minutes_spent)

struct NewTicket {
  std::string subject;
  std::string text;
  std::optional<TicketKind> kind;
  std::optional<std::string> lease;

  static constexpr Note kNotes[] = {
      {"kind", "`outage` starts the restoration clock. `question` unless given."},
      {"lease", "An id or a name."}};
};
SUBLET_RECORD(NewTicket, subject, text, kind, lease)

struct TicketReply {
  std::string text;
};
SUBLET_RECORD(TicketReply, text)

struct StaffReply {
  std::string text;
  bool internal = false;
};
SUBLET_RECORD(StaffReply, text, internal)

SUBLET_ENUM(Milestone, taken_up, outage_found, restored, hardware_fault_found, hardware_replaced,
            resolved)

struct TicketMilestone {
  Milestone milestone{};
};
SUBLET_RECORD(TicketMilestone, milestone)

struct TimeSpent {
  int64_t minutes = 0;

  static constexpr Note kNotes[] = {
      {"minutes", "Up to 1440. A negative number corrects a mistake."}};
};
SUBLET_RECORD(TimeSpent, minutes)

struct TicketListQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  bool unresolved = false;
  std::optional<std::string> org;
  std::optional<LeaseId> lease;

  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(TicketListQuery, after, limit, newest_first, unresolved, org, lease)

struct CustomerTime {
  OrgId org;
  std::string organisation;
  int64_t tickets = 0;
  int64_t minutes = 0;
};
SUBLET_RECORD(CustomerTime, org, organisation, tickets, minutes)

struct SupportTime {
  Time from;
  Time to;
  std::vector<CustomerTime> customers;

  static constexpr Note kNotes[] = {
      {"customers", "The 1,000 that took the most time, most first."}};
};
SUBLET_RECORD(SupportTime, from, to, customers)

}  // namespace sublet::protocol

#include "planning/xid_table.hpp"

#include "base/csv.hpp"
#include "base/escaping.hpp"
#include "base/text.hpp"

namespace sublet::planning {
namespace {

SUBLET_ENUM(XidKind, xid, sxid)

constexpr int kHighestCode = 99'999;

// The actions follow NVIDIA's Xid catalogue, and the fatal SXids those that gpud lists.
// docs/repair.md gives the differences.
constexpr std::string_view kOwnTable = R"(kind,codes,action,meaning
xid,8 11 25 32 39-41 60 68-72 75-77 80 82-86 88 89 96-105 126-135 139,restart_app,an engine stopped a program's work
xid,13,restart_app,a kernel raised an exception
xid,31,restart_app,a kernel touched memory that is not its own
xid,94,restart_app,a memory error was contained to one program
xid,109,restart_app,a program did not yield the GPU in time
xid,14 37 38 44 66 67 93 106-108 121 137 141 152 153 157 160-172,none,a notice from the driver
xid,43,none,a program's channel was stopped
xid,45,none,the driver cleaned up after another event
xid,63,none,a memory row will be remapped at the next reset
xid,92,none,many memory errors were corrected
xid,46,reset_gpu,the GPU stopped processing
xid,48,reset_gpu,a double-bit memory error
xid,62,reset_gpu,a microcontroller halted
xid,64,reset_gpu,a memory row could not be remapped
xid,74 144-150 155 156,reset_gpu,an NVLink error
xid,95,reset_gpu,a memory error was not contained
xid,119,reset_gpu,the GPU's firmware did not answer
xid,120,reset_gpu,the GPU's firmware failed
xid,140,reset_gpu,a memory error was not recovered
xid,143,reset_gpu,the GPU failed to start
xid,110 136 158 159,reset_gpu,the GPU cannot go on without a reset
xid,154,reset_gpu,the driver named a recovery
xid,79,reboot_node,the GPU fell off the bus
xid,151,reboot_node,a key could not be rotated
xid,54,inspect,a power cable is not connected
xid,78,inspect,the vGPU software does not match
sxid,10003 12020 22003 22011 23001-23017,reboot_node,a fatal NVSwitch error
)";

constexpr csv::Column kXidColumns[] = {{"kind", csv::Kind::text, false, "type"},
                                       {"codes", csv::Kind::text, true, "code xid xids"},
                                       {"action", csv::Kind::text, true, "remedy"},
                                       {"meaning", csv::Kind::text, false, "description"}};

Result<std::vector<int>> codes_in(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::vector<int> codes;
  for (const std::string_view word : text::words(list)) {
    const auto ends = text::split(word, '-');
    const auto first = text::to_integer(ends.front()), last = text::to_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *first < 1 || *last < *first || *last > kHighestCode)
      return invalid("codes: \"{}\" is not a number from 1 to {}, or a range such as 96-105",
                     text::printable(word), kHighestCode);
    for (int64_t code = *first; code <= *last; ++code) codes.push_back(static_cast<int>(code));
  }
  return codes;
}

}  // namespace

Result<> XidTable::take(std::string_view bytes) {
  csv::Problems problems(kXidColumns);
  std::set<std::pair<bool, int>> seen;
  for (csv::Row& row : TRY(csv::read(bytes, kXidColumns, {})).rows) {
    for (auto& [column, cell] : row.cells)
      cell = column == "meaning" ? text::printable(cell) : text::lower(cell);
    const Result<> taken = [&]() -> Result<> {
      const bool is_switch = TRY(row.get<XidKind>("kind")) == XidKind::sxid;
      const protocol::Remedy action = *TRY(row.get<protocol::Remedy>("action"));
      const auto meaning = TRY(row.get("meaning"));
      for (const int code : TRY(codes_in(*TRY(row.get("codes"))))) {
        if (!seen.emplace(is_switch, code).second)
          return invalid("codes: {} is in the file twice", code);
        XidRule& rule =
            rules_.try_emplace({is_switch, code}, action, "an error that the operator has listed")
                .first->second;
        rule = {action, meaning.value_or(rule.meaning)};
      }
      return {};
    }();
    if (!taken) problems.add(row.number, taken.error().detail);
  }
  return problems.check();
}

Result<XidTable> XidTable::with(std::string_view replacements) {
  XidTable table;
  TRY(table.take(kOwnTable));
  if (!replacements.empty()) TRY(table.take(replacements));
  return table;
}

XidRule XidTable::xid(int code) const {
  const auto found = rules_.find({false, code});
  return found == rules_.end()
             ? XidRule{protocol::Remedy::inspect, "an error that the Xid table does not list"}
             : found->second;
}

std::optional<XidRule> XidTable::sxid(int code) const {
  const auto found = rules_.find({true, code});
  return found == rules_.end() ? std::nullopt : std::optional(found->second);
}

std::string XidTable::csv() const {
  std::string all = text::csv_line({"kind", "codes", "action", "meaning"});
  for (const auto& [key, rule] : rules_)
    all += text::csv_line({key.first ? "sxid" : "xid", std::to_string(key.second),
                           std::string(name_of(rule.action)), rule.meaning});
  return all;
}

}  // namespace sublet::planning

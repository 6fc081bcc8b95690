#include "control/servers/roll.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "store/migrations.hpp"

namespace sublet::control::servers {
namespace {

// A row is never changed, only deleted, which must wait for every transaction that has pinned it.
struct Holder {
  static constexpr std::string_view kTable = "duties";

  Duty id{};
  ServerId server;
  std::string run;
};
SUBLET_RECORD(Holder, id, server, run)

// Control planes keep their data on their server's disk, so that duty waits for it to come back.
Result<bool> is_free(Tx& tx, const Holder& holder, const Server& self) {
  if (holder.server == self.id || tx.connection().dialect() == store::Dialect::sqlite) return true;
  const auto has_lapsed = [&]() -> Result<bool> {
    const auto other = TRY(tx.find<Server>("WHERE id = ?", holder.server));
    return !other || (holder.id == Duty::lead && !other->is_online(tx.now()));
  };
  if (!TRY(has_lapsed())) return false;
  TRY(tx.lock(Server::kTable, holder.server.text()));
  return has_lapsed();
}

Result<bool> take(Tx& tx, const Server& self, Duty duty) {
  if (const auto holder = TRY(tx.find<Holder>("WHERE id = ?", duty))) {
    if (holder->run == self.run) return true;
    if (!TRY(is_free(tx, *holder, self))) return false;
    TRY(tx.execute("DELETE FROM duties WHERE id = ? AND run = ?", duty, holder->run));
  }
  TRY(tx.insert(Holder{duty, self.id, self.run}));
  return true;
}

std::vector<std::string> problems_of(const Server& one, const Server& lead, bool has_images) {
  std::vector<std::string> problems;
  if (one.version != lead.version)
    problems.push_back(fmt::format("the lead runs version {}", lead.version));
  if (has_images && one.images_folder != lead.images_folder)
    problems.emplace_back(
        "it does not share the lead's `images` folder, so it cannot serve disk images");
  return problems;
}

}  // namespace

Result<> sign_in(Tx& tx, Server self) {
  self.started_at = self.seen_at = tx.now();
  TRY(tx.execute("DELETE FROM servers WHERE id = ?", self.id));
  return tx.insert(self);
}

Result<std::set<Duty>> beat(Tx& tx, const Server& self) {
  TRY(store::format_of(tx));
  if (TRY(tx.execute("UPDATE servers SET seen_at = ? WHERE id = ? AND run = ?", tx.now(), self.id,
                     self.run)) == 0) {
    if (const auto other = TRY(tx.find<Server>("WHERE id = ?", self.id)))
      return fail(ErrorKind::conflict, "server_displaced",
                  "a server on {} has started with a copy of this one's data folder; give each "
                  "server a new folder, with only master.key copied into it",
                  other->name);
    TRY(sign_in(tx, self));
  }
  std::set<Duty> held;
  for (const Duty duty : {Duty::lead, Duty::clusters}) {
    if (TRY(take(tx, self, duty))) held.insert(duty);
  }
  return held;
}

Result<> sign_out(Tx& tx, const Server& self) {
  TRY(tx.execute("UPDATE servers SET seen_at = ? WHERE id = ? AND run = ?", tx.now() - kSilentAfter,
                 self.id, self.run));
  TRY(tx.execute("DELETE FROM duties WHERE id = ? AND run = ?", Duty::lead, self.run));
  return {};
}

Result<> check_duty(Tx& tx, store::Access access, const Server& self, Duty duty) {
  if (access == store::Access::read_write) TRY(tx.pin(Holder::kTable, std::string(name_of(duty))));
  if (TRY(tx.find<Holder>("WHERE id = ? AND run = ?", duty, self.run))) return {};
  return fail(ErrorKind::unavailable, "duty_lost", "another server has taken over the duty `{}`",
              name_of(duty));
}

Result<Server> server(Tx& tx, std::string_view id) {
  auto found = TRY(tx.find<Server>("WHERE id = ?", id));
  if (!found) return not_found("there is no server \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<std::vector<protocol::Server>> all_servers(Tx& tx) {
  const auto all = TRY(tx.all<Server>("ORDER BY id"));
  const auto holders = TRY(tx.all<Holder>("ORDER BY id DESC"));
  const auto lead =
      TRY(tx.find<Server>("WHERE id IN (SELECT server FROM duties WHERE id = ?)", Duty::lead));
  const bool has_images = TRY(tx.value<int64_t>("SELECT COUNT(*) FROM images")) > 0;
  std::vector<protocol::Server> views;
  for (const Server& one : all) {
    protocol::Server view{one.id,
                          one.name,
                          one.version,
                          one.peer_address,
                          one.is_online(tx.now()),
                          {},
                          problems_of(one, lead.value_or(one), has_images),
                          one.started_at,
                          one.seen_at};
    for (const Holder& holder : holders) {
      if (holder.server == one.id) view.duties.push_back(holder.id);
    }
    views.push_back(std::move(view));
  }
  return views;
}

Result<> remove(Tx& tx, std::string_view id) {
  TRY(tx.lock(Server::kTable, std::string(id)));
  const Server found = TRY(server(tx, id));
  if (found.is_online(tx.now()))
    return fail(ErrorKind::conflict, "server_online", "{} is running; stop it first", found.name);
  TRY(tx.execute("DELETE FROM servers WHERE id = ?", id));
  return {};
}

Result<> forget_all(Tx& tx) {
  TRY(tx.execute("DELETE FROM duties"));
  TRY(tx.execute("DELETE FROM servers"));
  return {};
}

Result<> note_backup(Tx& tx, Time at) {
  TRY(tx.execute("DELETE FROM backups"));
  TRY(tx.execute("INSERT INTO backups (at) VALUES (?)", at));
  return {};
}

Result<std::optional<Time>> last_backup(Tx& tx) {
  return tx.value<std::optional<Time>>("SELECT MAX(at) FROM backups");
}

}  // namespace sublet::control::servers

// The servers that share the database, and which of them has each duty.
#pragma once

#include <set>

#include "protocol/servers.hpp"
#include "store/tx.hpp"

namespace sublet::control::servers {

using protocol::Duty;

constexpr Duration kBeatEvery = 2s;
constexpr Duration kSilentAfter = 10s;

struct Server {
  static constexpr std::string_view kTable = "servers";

  bool is_online(Time now) const { return now - seen_at < kSilentAfter; }

  ServerId id;      // Kept in its data folder.
  std::string run;  // New at each start.
  std::string name;
  std::string version;
  Endpoint peer_address;
  std::string images_folder;  // Servers that share the folder have the same.
  Time started_at;
  Time seen_at;
};
SUBLET_RECORD(Server, id, run, name, version, peer_address, images_folder, started_at, seen_at)

// In place of any earlier run of the same server.
Result<> sign_in(Tx& tx, Server self);
// Shows that the server is alive, takes the duties that are free, and returns all that it has.
// A `conflict` means that it must stop.
Result<std::set<Duty>> beat(Tx& tx, const Server& self);
// Gives up the lead, so that no other has to wait for it.
Result<> sign_out(Tx& tx, const Server& self);
// After a change has passed this, the duty cannot move until the transaction ends.
Result<> check_duty(Tx& tx, store::Access access, const Server& self, Duty duty);

Result<Server> server(Tx& tx, std::string_view id);
Result<std::vector<protocol::Server>> all_servers(Tx& tx);
// One that is silent. Its duties pass to another.
Result<> remove(Tx& tx, std::string_view id);
// For a database that is to be used by other servers than those that it lists.
Result<> forget_all(Tx& tx);

Result<> note_backup(Tx& tx, Time at);
Result<std::optional<Time>> last_backup(Tx& tx);

}  // namespace sublet::control::servers

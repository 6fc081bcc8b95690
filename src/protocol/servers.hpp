// The servers that share a database, and the launch checklist, on the wire.
#pragma once

#include "base/addresses.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Duty, lead, clusters)

struct Server {
  ServerId id;
  std::string name;
  std::string version;
  Endpoint peer_address;
  bool online = false;
  std::vector<Duty> duties;
  std::vector<std::string> problems;
  Time started_at;
  Time seen_at;

  static constexpr Note kNotes[] = {
      {"name", "Its host name."},
      {"peer_address", "Where the other servers reach its agent listener."},
      {"duties",
       "`lead` does the work that no request waits for, and passes on by itself. `clusters` runs "
       "the control planes of managed clusters, and passes on only when its server is removed."}};
};
SUBLET_RECORD(Server, id, name, version, peer_address, online, duties, problems, started_at,
              seen_at)

SUBLET_ENUM(ChecklistTopic, offers, billing, isolation, repair, economics, capacity, operations)

struct ChecklistItem {
  ChecklistTopic topic{};
  std::string question;
  std::vector<std::string> answer;
  std::vector<std::string> to_do;

  static constexpr Note kNotes[] = {
      {"answer", "Sentences, from the configuration and the fleet as they are now."},
      {"to_do", "What to see to before customers come."}};
};
SUBLET_RECORD(ChecklistItem, topic, question, answer, to_do)

struct Checklist {
  bool ready = false;
  std::vector<ChecklistItem> items;

  static constexpr Note kNotes[] = {{"ready", "Whether no item has anything to do."}};
};
SUBLET_RECORD(Checklist, ready, items)

}  // namespace sublet::protocol

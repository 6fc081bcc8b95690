// sublet admin servers, database and checklist
#include <sys/stat.h>

#include "base/text.hpp"
#include "cli/backups.hpp"
#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "control/bookkeeping/restoring.hpp"
#include "protocol/servers.hpp"

namespace sublet::cli {
namespace {

Row server_row(const protocol::Server& server) {
  std::vector<std::string> duties, status = server.problems;
  duties.reserve(server.duties.size());
  for (const protocol::Duty duty : server.duties) duties.emplace_back(name_of(duty));
  status.insert(
      status.begin(),
      server.online ? "online" : fmt::format("silent since {} UTC", clock_time(server.seen_at)));
  return {server.id.text(),           server.name,
          server.peer_address.text(), server.version,
          text::join(duties, ","),    text::join(status, "; ")};
}

Command servers_command() {
  return group(
      "servers", "See the servers that share the database",
      {{"ls",
        "List servers and their duties",
        {json_flag()},
        as(Role::operator_,
           [](Api& api, const Given& given) {
             return show_list(given, api.list<protocol::Server>("/operator/v1/servers"),
                              {"SERVER", "NAME", "PEER ADDRESS", "VERSION", "DUTIES", "STATUS"},
                              "There are no servers.", &server_row);
           })},
       {"rm",
        "Forget a server that is gone, and free its duties",
        {argument("SERVER", "Its id"), json_flag()},
        as(Role::operator_, [](Api& api, const Given& given) {
          return show(
              given,
              api.remove<protocol::Nothing>(path_to("/operator/v1/servers", given.text("SERVER"))),
              [](const protocol::Nothing&) { print_line("Removed."); });
        })}});
}

void print_checklist(const protocol::Checklist& list) {
  int64_t left = 0;
  for (const protocol::ChecklistItem& item : list.items) {
    print_line(item.question);
    for (const std::string& sentence : item.answer) print_line("  " + sentence);
    for (const std::string& task : item.to_do) print_line("  TO DO: " + task);
    print_line("");
    left += std::ssize(item.to_do);
  }
  print_line(list.ready ? "Nothing is left to do."
                        : text::count_of(left, "thing") + " left to do.");
}

Result<ServerSettings> settings_of_server(const Given& given) {
  umask(077);
  return settings_from<ServerSettings>(given, kUsualServerFile);
}

// With no slash at its end.
host::Path backup_folder(const Given& given) {
  const host::Path folder = std::filesystem::absolute(given.text("DIR")).lexically_normal();
  return folder.has_filename() ? folder : folder.parent_path();
}

void print_manifest(const BackupManifest& manifest) {
  print_line(fmt::format("The backup of {} UTC opens: {} of format {}, its keys, and {}.",
                         clock_time(manifest.taken_at),
                         text::count_of(manifest.database.rows(), "row"), manifest.database.format,
                         text::count_of(std::ssize(manifest.files), "other file")));
}

Result<> take_backup(const Given& given) {
  return show(given, back_up(TRY(settings_of_server(given)), backup_folder(given)),
              [](const BackupManifest& manifest) {
                print_manifest(manifest);
                tell("It holds the master key, so keep it as secret as the server.");
              });
}

Result<> put_backup_back(const Given& given) {
  return show(
      given,
      restore_backup(TRY(settings_of_server(given)), backup_folder(given),
                     TRY(given.get<int64_t>("--series"))),
      [](const Restored& restored) {
        print_line(fmt::format("Restored {} from {} UTC. The next invoice is number {}.",
                               text::count_of(restored.rows, "row"), clock_time(restored.taken_at),
                               restored.series * control::bookkeeping::kNumbersInSeries + 1));
        print_line(
            "Start the server, and then look for unknown workloads with `sublet admin nodes ls`.");
        if (restored.held_metal_nodes > 0)
          print_line(fmt::format("{} will be left alone until `sublet admin metal retry`.",
                                 text::count_of(restored.held_metal_nodes, "metal node")));
      });
}

Result<> move_to_postgres(const Given& given) {
  const ServerSettings settings = TRY(settings_of_server(given));
  return show(
      given, move_database(settings, TRY(given.get("URL")).value_or(settings.database)),
      [&](const store::Contents& moved) {
        print_line(fmt::format(
            "Moved {} to PostgreSQL, and read them back. The old file is now sublet.db.moved.",
            text::count_of(moved.rows(), "row")));
        print_line(given.has("URL")
                       ? "Set `database` in the configuration to that URL, and start the server."
                       : "Start the server.");
      });
}

Command database_command() {
  const auto on_server = [](std::vector<Option> options) {
    std::ranges::copy(settings_options(kUsualServerFile), std::back_inserter(options));
    options.push_back(json_flag());
    return options;
  };
  Command command = group(
      "database", "Back up, restore or move the database",
      {{"backup", "Write a backup with its keys, and check it; the server may be running",
        on_server({argument("DIR", "A folder that is not there yet")}), &take_backup},
       {"check",
        "Check that a backup is whole and opens",
        {argument("DIR", "The backup"), json_flag()},
        [](const Given& given) {
          return show(given, check_backup(backup_folder(given)), &print_manifest);
        }},
       {"restore", "Fill an empty database from a backup; stop every server first",
        on_server({argument("DIR", "The backup"),
                   {"--series", "N", "Invoices go on from N million (today's date, as YYMMDD)"}}),
        &put_backup_back},
       {"move", "Take a SQLite install to an empty PostgreSQL; stop the server first",
        on_server({{"URL", "", "postgres://... (the configuration's `database`)"}}),
        &move_to_postgres}});
  command.notes =
      "These work on the server's own files, so run them on its machine, as root or as its user.";
  return command;
}

}  // namespace

std::vector<Command> admin_server_commands() {
  return {servers_command(),
          database_command(),
          {"checklist",
           "Answer the questions to settle before a launch",
           {json_flag()},
           as(Role::operator_, [](Api& api, const Given& given) {
             return show(given, api.get<protocol::Checklist>("/operator/v1/launch-checklist"),
                         &print_checklist);
           })}};
}

}  // namespace sublet::cli

// sublet sim fault. It writes the simulated driver's files, which docs/hardware.md describes.
#include <fcntl.h>

#include "agent/gpus/survey.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::cli {
namespace {

using protocol::Remedy;

struct SimulatedCard {
  host::Path fault(std::string_view name) const {
    return root / "faults" / fmt::format("{}-{}", name, minor);
  }

  host::Path root;
  std::string node;
  std::string uuid;
  int64_t minor = 0;
  int64_t bus = 0;
};

struct Injection {
  std::string node;
  std::string gpu;
  std::optional<int> xid;
  std::optional<Remedy> action;
  Time at;
};
SUBLET_RECORD(Injection, node, gpu, xid, action, at)

// From the driver's own list, since a card that has fallen off the bus answers nothing.
Result<SimulatedCard> find_card(const host::Path& folder, const std::string& uuid) {
  bool has_a_driver = false;
  for (const host::Path& node : host::list_folder(folder)) {
    for (const host::Path& version : host::list_folder(node / "driver/lib/firmware/nvidia")) {
      const std::string cards = host::read_value(version / "gsp_simulated.bin");
      has_a_driver |= !cards.empty();
      for (const std::string_view line : text::split(cards, '\n')) {
        if (const auto fields = text::words(line); fields.size() > 3 && fields[1] == uuid)
          return SimulatedCard{node / "driver", node.filename(), uuid,
                               text::to_integer(fields[0]).value_or(0),
                               text::to_integer(fields[3]).value_or(0)};
      }
    }
  }
  if (!has_a_driver)
    return invalid("--data: {} has no simulated driver{}", folder.native(),
                   geteuid() == 0 ? "; give the demo's folder"
                                  : " that you can read; give the demo's folder, and try sudo");
  return invalid(
      "--gpu: the demo has no GPU \"{}\"; `sublet admin nodes show demo-1` lists their UUIDs",
      text::printable(uuid));
}

Result<> append_to(const host::Path& file, std::string_view lines) {
  return host::write_to(TRY(host::open_file(file, O_WRONLY | O_APPEND)), lines);
}

// What is wrong with the card is put there first, so that the agent finds it when it reads the Xid.
Result<> inject_xid(const SimulatedCard& card, const planning::LogFinding& finding, int count,
                    bool is_lasting) {
  const int xid = *finding.xid;
  if (finding.action >= Remedy::reset_gpu)
    TRY(host::write_file(card.fault(xid == 79 ? "lost" : "bad-compute"),
                         is_lasting                            ? ""
                         : finding.action == Remedy::reset_gpu ? "until-reset\n"
                                                               : "until-reboot\n",
                         {.mode = 0644, .durable = false}));
  const int64_t micros = std::chrono::steady_clock::now().time_since_epoch() / 1us;
  std::string lines;
  for (int index = 0; index < count; ++index)
    lines += fmt::format(
        "4,{},{},-;NVRM: Xid (PCI:0000:{:02x}:00): {}, pid='<unknown>', name=<unknown>, {}\n",
        (micros * 1000) + index, micros, card.bus, xid,
        xid == 79 ? "GPU has fallen off the bus." : "Simulated.");
  TRY(append_to(card.root / "dev/kmsg", lines));
  return append_to(card.root / "events", fmt::format("{} {}\n", card.minor, xid));
}

Result<> inject(const Given& given) {
  const SimulatedCard card = TRY(find_card(given.text("--data"), given.text("--gpu")));
  Injection done{card.node, card.uuid, TRY(given.get<int>("--xid")), std::nullopt,
                 SystemClock().now()};
  const int count = TRY(given.get<int>("--count")).value_or(1);
  if (done.xid.has_value() == given.has("--mend")) return invalid("give --xid or --mend");
  if (done.xid && (*done.xid < 1 || *done.xid > 99'999)) return invalid("--xid: use 1 to 99999");
  if (count < 1 || count > 100'000) return invalid("--count: use 1 to 100000");
  if (done.xid) {
    const planning::XidTable table = TRY(planning::XidTable::with());
    done.action = table.xid(*done.xid).action;
    TRY(inject_xid(card, {done.xid, "", *done.action}, count, given.has("--lasting")));
  }
  for (const host::Path& fault : host::list_folder(card.root / "faults")) {
    if (!done.xid && fault.native().ends_with(fmt::format("-{}", card.minor)))
      TRY(host::remove_tree(fault));
  }
  return show(given, Result<Injection>(done), [](const Injection& each) {
    print_line(each.xid
                   ? fmt::format("{} on {} has logged Xid {}, which calls for: {}.", each.gpu,
                                 each.node, *each.xid, name_of(*each.action))
                   : fmt::format("{} on {} is sound again. Its repair still has to validate it.",
                                 each.gpu, each.node));
  });
}

}  // namespace

Command sim_fault_command() {
  constexpr Option::Kind kRequired = Option::Kind::required;
  return {"fault",
          "Give a GPU of a running demo a fault, beneath its simulated driver",
          {{"--data", "DIR", "The demo's folder", kRequired},
           {"--gpu", "UUID", "From `sublet show LEASE`, or the console", kRequired},
           {"--xid", "N", "Such as 79 (off the bus), 48 (a memory error) or 13 (a program's)"},
           {"--count", "N", "Log it this many times (1)"},
           flag("--lasting", "No reset or reboot mends it"),
           flag("--mend", "End the GPU's faults, as a person would"),
           json_flag()},
          &inject};
}

}  // namespace sublet::cli

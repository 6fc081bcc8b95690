#include "control/metal/enrolment.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/catalog/images.hpp"
#include "control/fleet/joining.hpp"
#include "control/identity/public_keys.hpp"
#include "control/leases/holds.hpp"
#include "control/metal/jobs.hpp"
#include "control/repair/ladder.hpp"
#include "control/storage/volume_reports.hpp"
#include "net/url.hpp"

namespace sublet::control::metal {
namespace {

using protocol::MetalSettings;

Result<> check_mac(std::string& mac) {
  mac = text::lower(mac);
  const auto parts = text::split(mac, ':');
  if (parts.size() == 6 &&
      std::ranges::all_of(parts, [](std::string_view part) { return text::is_hex(part, 2); }))
    return {};
  return invalid("write it like 0c:42:a1:00:12:34");
}

Result<> check_port_name(const std::string& port) {
  if (port.size() <= 64 && text::is_word(port, "./:_-") && !port.starts_with('-')) return {};
  return invalid("use the switch's own name for it, such as swp7");
}

Result<> check_bmc(MetalSettings& settings) {
  const net::Url url = TRY(about("bmc", net::Url::parse_http(settings.bmc)));
  if (url.scheme != "https" && !is_loopback(url.host))
    return invalid("bmc: use https, since its password is sent there");
  settings.bmc = url.origin();
  if (settings.bmc_pin && crypto::from_base64(*settings.bmc_pin).value_or("").size() != 32)
    return invalid("bmc_pin: give the SHA-256 of its public key, in base64");
  TRY(about("bmc_user", check_label(settings.bmc_user)));
  return about("serial", check_label(settings.serial));
}

Result<> check_cabling(const Policy& policy, MetalSettings& settings) {
  TRY(about("mac", check_mac(settings.mac)));
  TRY(about("port", check_port_name(settings.port)));
  const size_t slash = settings.address.find('/');
  const auto own = IpRange::parse(settings.address.substr(0, slash));
  const auto length = slash == std::string::npos
                          ? std::nullopt
                          : text::to_integer(settings.address.substr(slash + 1));
  if (!own || !own->is_v4() || length < 8 || length > 31)
    return invalid("address: write it like 203.0.113.21/24");
  if (!settings.gateway.is_v4() || settings.gateway.size() != 1)
    return invalid("gateway: give one IPv4 address");
  const auto plugged = policy.metal.switches.find(settings.switch_);
  if (plugged == policy.metal.switches.end())
    return invalid("switch: the server's configuration has no metal.switches.{}",
                   text::printable(settings.switch_));
  if (settings.private_mac.has_value() != settings.private_port.has_value())
    return invalid("private_port: it goes with `private_mac`");
  if (!settings.private_port) return {};
  if (!plugged->second.tunnel_address)
    return invalid("private_port: its switch needs a tunnel_address in the server's configuration");
  TRY(about("private_port", check_port_name(*settings.private_port)));
  return about("private_mac", check_mac(*settings.private_mac));
}

// What only one server can have.
std::set<std::string> marks_of(const MetalSettings& settings) {
  return {"the BMC " + settings.bmc,
          "the serial number " + settings.serial,
          "the MAC " + settings.mac,
          "the address " + settings.address.substr(0, settings.address.find('/')),
          fmt::format("port {} of {}", settings.port, settings.switch_),
          fmt::format("port {} of {}", settings.private_port.value_or(settings.port),
                      settings.switch_)};
}

Result<> check_settings(Tx& tx, const Policy& policy, MetalSettings& settings, const NodeId& own) {
  if (!policy.metal.listen)
    return fail(ErrorKind::conflict, "not_available",
                "set metal.listen in the server's configuration first");
  TRY(check_bmc(settings));
  TRY(check_cabling(policy, settings));
  const std::set<std::string> marks = marks_of(settings);
  for (const Enrolled& other : TRY(tx.all<Enrolled>(
           "WHERE id <> ? AND id IN (SELECT id FROM nodes WHERE removed = 0)", own))) {
    for (const std::string& mark : marks_of(other.settings)) {
      if (marks.contains(mark))
        return fail(ErrorKind::conflict, "in_use", "{} already has {}",
                    TRY(fleet::node(tx, other.id.text())).name, mark);
    }
  }
  return {};
}

Result<> check_vacant(Tx& tx, const NodeId& id) {
  const lifecycle::Tenancy tenancy = TRY(lifecycle::lock_tenancy(tx, id));
  const int64_t volumes = TRY(storage::block_volumes_on(tx, id));
  const size_t strays = TRY(fleet::strays_on(tx, id)).size();
  if (tenancy.leases.empty() && volumes == 0 && strays == 0) return {};
  return fail(ErrorKind::conflict, "node_in_use",
              "{} has {}, {} and {}; drain it, and wait until it has none", tenancy.node.name,
              text::count_of(std::ssize(tenancy.leases), "lease"),
              text::count_of(volumes, "block volume"),
              text::count_of(static_cast<int64_t>(strays), "unknown workload"));
}

// Its agent's certificate stops working, and nothing is on sale until the next report.
Result<> take_from_agent(Tx& tx, const Policy& policy, const NodeId& node) {
  TRY(check_vacant(tx, node));
  TRY(fleet::withdraw_tokens(tx, node));
  TRY(fleet::disown_agent(tx, node));
  tx.notify(std::string(kMetalTopic));
  return repair::work_on(tx, policy, node);
}

Result<Enrolled> lock_enrolled(Tx& tx, const NodeId& node) {
  TRY(tx.lock_placement());
  TRY(lifecycle::lock_tenancy(tx, node));
  TRY(fleet::desired_changed(tx, node));
  return enrolled(tx, node.text());
}

}  // namespace

Result<Enrolled> enrol(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                       const protocol::MetalEnrolment& request) {
  if (!request.erase)
    return invalid("erase: enrolment erases every drive of the server; say so with `erase`");
  if (request.bmc_password.empty()) return invalid("bmc_password: it is empty");
  TRY(tx.lock_placement());
  const auto known = TRY(tx.find<fleet::Node>("WHERE name = ? AND removed = 0", request.name));
  if (known && enrolled(tx, known->id.text()))
    return fail(ErrorKind::conflict, "name_taken", "{} is enrolled already", request.name);
  fleet::Node node = known ? *known : TRY(fleet::add_node(tx, request.name, "", ""));
  Enrolled made{.id = node.id,
                .settings = request.settings,
                .sealed_password = sealer.seal(request.bmc_password, tx.random()),
                .course = {.since = tx.now()}};
  TRY(about("settings", check_settings(tx, policy, made.settings, node.id)));
  if (request.region) TRY(fleet::set_region(tx, node, *request.region));
  TRY(tx.insert(made));
  TRY(take_from_agent(tx, policy, node.id));
  return made;
}

Result<Enrolled> enrolled(Tx& tx, std::string_view reference) {
  const fleet::Node node = TRY(fleet::node(tx, reference));
  auto found = TRY(tx.find<Enrolled>("WHERE id = ?", node.id));
  if (!found) return not_found("{} is not enrolled for metal", node.name);
  return *std::move(found);
}

Result<store::PageOf<Enrolled>> all_enrolled(Tx& tx, const store::PageRequest& page) {
  return store::page<Enrolled>(
      tx, page, store::Where().add("id IN (SELECT id FROM nodes WHERE removed = 0)"));
}

Result<protocol::MetalNode> view_of(Tx& tx, const Enrolled& metal, bool with_inventory) {
  const Course& course = metal.course;
  protocol::MetalNode view{.id = metal.id,
                           .name = TRY(fleet::node(tx, metal.id.text())).name,
                           .settings = metal.settings,
                           .use = metal.use,
                           .stage = course.stage,
                           .since = course.since,
                           .progress = course.progress,
                           .hardware = course.hardware,
                           .log = course.log};
  if (!course.ailments.empty()) view.trouble = course.ailments.begin()->second.detail;
  if (course.trouble && course.retries == metal.retries) view.trouble = course.trouble->detail;
  if (course.tenure && !course.tenure->is_wiped) view.lease = course.tenure->lease;
  if (with_inventory)
    view.inventory =
        TRY(tx.find<Inventory>("WHERE id = ?", metal.id)).transform([](Inventory each) {
          return std::move(each.reading);
        });
  return view;
}

Result<> retry(Tx& tx, const Policy& policy, const crypto::Sealer& sealer, const NodeId& node,
               const protocol::MetalRetry& request) {
  Enrolled metal = TRY(lock_enrolled(tx, node));
  if (request.settings) {
    MetalSettings settings = *request.settings;
    TRY(about("settings", check_settings(tx, policy, settings, node)));
    const auto cabling = [](const MetalSettings& of) {
      return std::tie(of.serial, of.mac, of.boot_drive, of.address, of.gateway, of.switch_, of.port,
                      of.private_mac, of.private_port);
    };
    if (cabling(settings) != cabling(metal.settings)) TRY(check_vacant(tx, node));
    metal.settings = std::move(settings);
  }
  if (request.bmc_password) {
    metal.sealed_password = sealer.seal(*request.bmc_password, tx.random());
    metal.sealed_next_password.reset();
  }
  ++metal.retries;
  metal.accepts_hardware = request.accept_hardware;
  return tx.update(metal);
}

Result<> change_use(Tx& tx, const Policy& policy, const identity::Keyring& keys,
                    const Endpoint& server, const NodeId& node,
                    const protocol::MetalUseChange& change) {
  Enrolled metal = TRY(lock_enrolled(tx, node));
  if (metal.use == change.use) return {};
  metal.use = change.use;
  metal.host.reset();
  TRY(take_from_agent(tx, policy, node));
  if (change.use == protocol::MetalUse::metal) return tx.update(metal);
  if (!change.image)
    return fail(ErrorKind::invalid, "missing_field", "image: give the one that hosts run");
  const std::string token = TRY(fleet::invite_back(tx, keys, server, node)).token;
  metal.host = {.image = TRY(catalog::image_to_order(tx, std::nullopt, *change.image)).id,
                .sealed_user_data = keys.sealer.seal(change.user_data.value_or(""), tx.random()),
                .sealed_token = keys.sealer.seal(token, tx.random())};
  if (change.ssh_public_key) {
    for (const auto& key :
         TRY(about("ssh_public_key", identity::parse_public_keys(*change.ssh_public_key))))
      metal.host->authorized_keys.push_back(key.line);
  }
  return tx.update(metal);
}

Result<int64_t> hold_all(Tx& tx) {
  int64_t held = 0;
  for (Enrolled& metal : TRY(tx.all<Enrolled>(""))) {
    if (metal.course.stage == MetalStage::hosting) continue;
    metal.course.trouble = {std::string(Course::kRestored), protocol::Component::server,
                            "the database was restored from a backup, and the server may have been "
                            "let since; check who has it, and then retry it",
                            tx.now()};
    metal.course.retries = metal.retries;
    TRY(tx.update(metal));
    TRY(withdraw_job(tx, metal.id));
    ++held;
  }
  return held;
}

Result<protocol::MetalBaseline> set_baseline(Tx& tx, protocol::MetalBaseline baseline) {
  TRY(about("model", check_label(baseline.model)));
  for (auto& [name, value] : baseline.bios) {
    const auto parsed = json::canonical(value);
    if (!parsed)
      return invalid("bios: the value of {} must be JSON, so text needs its quotes",
                     text::printable(name));
    value = parsed->text;
  }
  TRY(tx.execute("DELETE FROM metal_baselines WHERE model = ?", baseline.model));
  if (!baseline.firmware.empty() || !baseline.bios.empty()) TRY(tx.insert(baseline));
  return baseline;
}

}  // namespace sublet::control::metal

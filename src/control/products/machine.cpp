#include "control/products/machine.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/catalog/images.hpp"
#include "control/fleet/nodes.hpp"
#include "control/leases/timeline.hpp"
#include "control/products/secrets.hpp"

namespace sublet::control::products {
namespace {

using protocol::Product;

Result<> refuse_what_it_lacks(const leases::Lease& lease, const protocol::LeaseOrder& order) {
  const bool is_metal = lease.terms.product == Product::metal;
  constexpr std::string_view kForPods = "that is for pods; use `user_data`";
  constexpr std::string_view kOpen = "a server has an address of its own, with every port open";
  for (const auto& [field, is_given, why] :
       std::initializer_list<std::tuple<std::string_view, bool, std::string_view>>{
           {"template", order.template_.has_value(), kForPods},
           {"command", !order.command.empty() || order.entrypoint, kForPods},
           {"env", !order.env.empty(), kForPods},
           {"secrets", !order.secrets.empty(), kForPods},
           {"registry_login", order.registry_login.has_value(), kForPods},
           {"min_cuda", order.min_cuda.has_value(), "the image brings its own driver"},
           {"on_exit", order.on_exit && (is_metal || order.on_exit == protocol::OnExit::keep),
            "a VM that powers off is stopped or terminated, and a server is turned on again"},
           {"ports", is_metal && !(order.ports.empty() && order.http_ports.empty()), kOpen},
           {"public_address", is_metal && order.public_address, kOpen},
           {"security_groups", is_metal && !order.security_groups.empty(), kOpen},
           {"volumes", is_metal && !order.volumes.empty(), "a server has only its own drives"}}) {
    if (is_given) return invalid("{}: {}", field, why);
  }
  return {};
}

Result<> check_user_data(const std::optional<std::string>& user_data) {
  if (!user_data || user_data->size() <= protocol::kMostUserDataBytes) return {};
  return invalid("user_data: it is over {}", describe_size(protocol::kMostUserDataBytes));
}

Result<> take_image(Tx& tx, const leases::Lease& lease, const std::string& reference,
                    leases::PodSpec& spec) {
  const protocol::MachineImage image = TRY(catalog::image_to_order(tx, lease.org, reference));
  if (lease.terms.product == Product::vm &&
      lease.needs.disk_bytes.value_or(INT64_MAX) < image.disk_bytes)
    return invalid("image: {} needs {} of disk, and this order has {}", image.name,
                   describe_size(image.disk_bytes), describe_size(*lease.needs.disk_bytes));
  spec.image = image.name;
  spec.machine->image = image.id;
  spec.machine->firmware = image.firmware;
  spec.machine->user = image.user;
  return {};
}

// A first boot is not billed, and a server must be erased after it.
Result<> check_unused_boots(Tx& tx, const OrgId& org) {
  constexpr int64_t kMost = 10;
  const auto unused = TRY(tx.all<leases::Lease>(
      "WHERE org = ? AND was_active = 0 AND ended_at > ? AND observed IS NOT NULL", org,
      tx.now() - 24h));
  if (std::ranges::count_if(unused, [](const leases::Lease& each) {
        return each.pod.machine && each.failure &&
               (each.failure->code == "cancelled" || each.failure_is_of_its_image());
      }) < kMost)
    return {};
  return fail(ErrorKind::conflict, "limit_reached",
              "{} of your VMs and servers ended before SSH answered in the last day; order again "
              "later, or open a ticket",
              kMost);
}

Result<> ask_of_node(Tx& tx, leases::Lease& lease, std::string_view message) {
  if (!is_delivered(lease.state))
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}, and not running", lease.name,
                name_of(lease.state));
  TRY(leases::note(tx, lease, message));
  TRY(leases::save(tx, lease));
  return fleet::desired_changed(tx, *lease.node);
}

}  // namespace

Result<leases::PodSpec> machine_spec(Tx& tx, const leases::Lease& lease,
                                     const protocol::LeaseOrder& order) {
  TRY(refuse_what_it_lacks(lease, order));
  TRY(check_user_data(order.user_data));
  TRY(check_unused_boots(tx, lease.org));
  if (!order.image)
    return fail(ErrorKind::invalid, "missing_field", "image: give one from `sublet images ls`");
  const std::string hostname = order.hostname.value_or(lease.name);
  if (order.hostname &&
      (hostname.size() > 63 || !text::is_word(hostname, "-") || hostname[0] == '-'))
    return invalid("hostname: use up to 63 letters, digits and hyphens");
  leases::PodSpec spec{.ports = order.ports,
                       .on_exit = order.on_exit.value_or(protocol::OnExit::stop),
                       .http_ports = order.http_ports,
                       .machine = {{.hostname = hostname}}};
  TRY(take_image(tx, lease, *order.image, spec));
  return spec;
}

Result<> reboot(Tx& tx, leases::Lease& lease) {
  if (!lease.pod.machine)
    return fail(ErrorKind::conflict, "wrong_product", "{} is a pod; stop it and start it",
                lease.name);
  ++lease.pod.machine->reboots;
  return ask_of_node(tx, lease,
                     lease.terms.product == Product::vm ? "You asked for a reboot."
                                                        : "You asked for a power cycle.");
}

Result<> reinstall(Tx& tx, const crypto::Sealer& sealer, leases::Lease& lease,
                   const protocol::Reinstall& request) {
  if (lease.terms.product != Product::metal)
    return fail(ErrorKind::conflict, "wrong_product",
                "{} is not a whole server; terminate it and order another", lease.name);
  TRY(check_user_data(request.user_data));
  if (request.image) TRY(take_image(tx, lease, *request.image, lease.pod));
  if (request.user_data && lease.sealed) {
    auto secrets = TRY(json::parse<Secrets>(TRY(sealer.open(*lease.sealed))));
    secrets.user_data = request.user_data;
    lease.sealed = sealer.seal(json::print(secrets), tx.random());
  }
  ++lease.pod.machine->reinstalls;
  return ask_of_node(
      tx, lease,
      fmt::format("You asked for {} to be written over its boot drive.", lease.pod.image));
}

}  // namespace sublet::control::products

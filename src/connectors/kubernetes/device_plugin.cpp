// The numbers are those of the fields in k8s.io/kubelet's deviceplugin/v1beta1.
#include <protozero/pbf_writer.hpp>

#include "connectors/kubernetes/kubelet.hpp"
#include "connectors/kubernetes/protobuf.hpp"

namespace sublet::connectors::kube {
namespace {

using protozero::pbf_writer;

std::string plugin_options() {
  std::string message;
  pbf_writer(message).add_bool(2, true);  // It answers GetPreferredAllocation.
  return message;
}

std::string listing_of(const std::vector<OfferedDevice>& devices) {
  std::string message;
  pbf_writer reply(message);
  for (const OfferedDevice& each : devices) {
    pbf_writer device(reply, 1);
    device.add_string(1, each.id);
    device.add_string(2, each.is_healthy ? "Healthy" : "Unhealthy");
    if (each.numa_node < 0) continue;
    pbf_writer topology(device, 3);
    pbf_writer(topology, 1).add_int64(1, each.numa_node);
  }
  return message;
}

Result<std::string> preferences_of(const DevicePlugin& plugin, std::string_view request) {
  std::string message;
  pbf_writer reply(message);
  for (const Fields& container : TRY(TRY(Fields::read(request)).messages(1))) {
    std::string chosen;
    for (const std::string& id :
         plugin.prefer(container.texts(1), container.texts(2), container.number(3)))
      pbf_writer(chosen).add_string(1, id);
    reply.add_message(1, chosen);
  }
  return message;
}

Result<std::string> allocations_of(const DevicePlugin& plugin, std::string_view request) {
  std::string message;
  pbf_writer reply(message);
  for (const Fields& container : TRY(TRY(Fields::read(request)).messages(1))) {
    const ContainerEdits edits = TRY(plugin.allocate(container.texts(1)));
    pbf_writer given(reply, 1);
    const auto add_pair = [](pbf_writer& entry, const std::string& first,
                             const std::string& second) {
      entry.add_string(1, first);
      entry.add_string(2, second);
    };
    for (const auto& [name, value] : edits.environment) {
      pbf_writer entry(given, 1);
      add_pair(entry, name, value);
    }
    for (const ContainerFile& mount : edits.mounts) {
      pbf_writer entry(given, 2);
      add_pair(entry, mount.in_container, mount.on_host);
      entry.add_bool(3, !mount.is_writable);
    }
    for (const ContainerFile& device : edits.devices) {
      pbf_writer entry(given, 3);
      add_pair(entry, device.in_container, device.on_host);
      entry.add_string(3, "rw");
    }
  }
  return message;
}

Methods methods_of(const DevicePlugin& plugin) {
  const std::string service = "/v1beta1.DevicePlugin/";
  return {
      .calls = {{service + "GetDevicePluginOptions",
                 [](std::string_view) { return plugin_options(); }},
                {service + "GetPreferredAllocation", std::bind_front(&preferences_of, plugin)},
                {service + "Allocate", std::bind_front(&allocations_of, plugin)}},
      .feeds = {{service + "ListAndWatch", [list = plugin.list] { return listing_of(list()); }}}};
}

}  // namespace

PluginRegistration::PluginRegistration(const host::Path& root, DevicePlugin plugin)
    : kubelet_(root / "device-plugins/kubelet.sock"),
      socket_(root / "device-plugins" /
              fmt::format("sublet-{}.sock", host::Path(plugin.resource).filename().native())),
      plugin_(std::move(plugin)) {}

Result<bool> PluginRegistration::renew() {
  std::error_code missing;
  const auto kubelet = std::filesystem::last_write_time(kubelet_, missing);
  if (missing) return internal("there is no kubelet at {}", kubelet_.native());
  if (kubelet == registered_with_ && host::exists(socket_)) return false;
  registered_with_.reset();
  server_ = {};
  server_ = TRY(serve(socket_, methods_of(plugin_)));
  std::string message;
  pbf_writer request(message);
  request.add_string(1, "v1beta1");
  request.add_string(2, socket_.filename().native());
  request.add_string(3, plugin_.resource);
  request.add_message(4, plugin_options());
  TRY(call(kubelet_, "/v1beta1.Registration/Register", message));
  registered_with_ = kubelet;
  return true;
}

}  // namespace sublet::connectors::kube

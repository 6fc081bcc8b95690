#include "agent/pods/pull.hpp"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "base/text.hpp"

namespace sublet::agent {
namespace {

using host::Path;

// Less than this within the stall timeout is a stall, so that a trickle cannot hold GPUs.
constexpr int64_t kLeastProgress = kMiB;

std::string host_of(const std::string& registry) {
  const auto endpoint = Endpoint::parse(registry);
  return endpoint ? endpoint->host : registry;
}

// An entry with no port stands for every port.
bool is_listed(std::span<const std::string> list, const std::string& registry) {
  return std::ranges::count(list, registry) + std::ranges::count(list, host_of(registry)) > 0;
}

std::vector<IpRange> addresses_of(const std::string& host) {
  addrinfo* first = nullptr;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(first, &freeaddrinfo);
  std::vector<IpRange> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (const auto address = IpRange::of_socket(*entry->ai_addr)) addresses.push_back(*address);
  }
  return addresses;
}

// Written even with no login, or Podman would fall back on the host's own credentials.
std::string auth_document(const PullRequest& request) {
  if (!request.login) return R"({"auths":{}})";
  return fmt::format(R"({{"auths":{{{}:{{"auth":"{}"}}}}}})", json::quote(request.image.registry),
                     crypto::to_base64(request.login->username + ":" + request.login->password));
}

// Thread by thread, because the process's own figure takes in those of its children as they end.
int64_t bytes_written_by(pid_t process) {
  int64_t total = 0;
  for (const Path& thread : host::list_folder(fmt::format("/proc/{}/task", process))) {
    const std::string counters = host::read_value(thread / "io");
    const auto words = text::words(counters);
    if (words.size() > 3 && words[2] == "wchar:") total += text::to_integer(words[3]).value_or(0);
  }
  return total;
}

std::unexpected<Error> explain(const PullRequest& request, std::string_view errors) {
  const std::string_view last = text::split(text::trim(errors), '\n').back();
  const std::string said = text::lower(last);
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases,
                               [&](std::string_view phrase) { return said.contains(phrase); });
  };
  if (says({"unauthorized", "authentication required", "access to the resource is denied",
            "denied:", "invalid username", "403"})) {
    return fail(ErrorKind::invalid, "image_access_denied", "the registry refused {}: {}",
                request.image,
                request.login ? "check the name, the user and the password"
                              : "it does not exist, or it is private and needs a registry login");
  }
  if (says({"manifest unknown", "name unknown", "not found"})) {
    return fail(ErrorKind::invalid, "image_not_found",
                "the registry has no image {}; check its name and tag", request.image);
  }
  return fail(ErrorKind::unavailable, "image_pull_failed", "{} could not be pulled: {}",
              request.image, text::printable(last, 400));
}

}  // namespace

// The node pulls from its own network, so a tenant must not point it where a pod could not go.
Result<> Puller::check_registry(const std::string& registry) const {
  if (is_listed(settings_.images.private_registries, registry) ||
      is_listed(settings_.images.insecure_registries, registry)) {
    return {};
  }
  for (const IpRange& address : addresses_of(host_of(registry))) {
    if (any_contains(unroutable_ranges(), address) ||
        any_contains(settings_.network.deny, address)) {
      return fail(
          ErrorKind::invalid, "registry_not_allowed",
          "{} is on a private network; ask the operator to list it in images.private_registries",
          registry);
    }
  }
  return {};
}

Result<std::string> Puller::download(const PullRequest& request, int64_t room, const Path& folder,
                                     const Path& auth_file) {
  TRY(host::make_folder(folder));
  TRY(host::write_file(auth_file, auth_document(request), {.durable = false}));
  host::Command command = podman_.command({"pull", "--authfile=" + auth_file.native()});
  if (is_listed(settings_.images.insecure_registries, request.image.registry)) {
    command.arguments.emplace_back("--tls-verify=false");
  }
  command.arguments.push_back("docker://" + request.image.text());
  command.environment.push_back("TMPDIR=" + folder.native());
  for (const char* name : {"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"}) {
    if (const char* value = std::getenv(name))
      command.environment.push_back(fmt::format("{}={}", name, value));
  }
  command.orphan_signal = SIGKILL;
  command.timeout = 30 * 24h;

  // Layers are downloaded into the folder, and then unpacked through a pipe.
  int64_t downloaded = 0, written = 0, unpacked = 0, next_mark = kLeastProgress;
  const Duration began = monotonic_now();
  Duration moved_at = began;
  command.watch = [&](pid_t process) -> Result<> {
    const int64_t fetched = std::max<int64_t>(host::tree_size(folder) - downloaded, 0);
    const int64_t other = bytes_written_by(process) - written - fetched;
    const bool unpacking = other > 64 * kKiB;
    downloaded += fetched;
    written += fetched + other;
    unpacked += unpacking ? other : 0;
    const Duration now = monotonic_now();
    if (unpacking) last_unpacking_ = now;
    if (downloaded >= next_mark) {
      moved_at = now;
      next_mark = downloaded + kLeastProgress;
    }
    if (now - std::max(moved_at, last_unpacking_.load()) > settings_.images.stall_timeout) {
      return fail(ErrorKind::unavailable, "image_pull_stalled",
                  "the pull of {} made no progress for {}", request.image,
                  format_duration(settings_.images.stall_timeout));
    }
    if (std::max(downloaded, unpacked) > room || layout_.is_disk_nearly_full()) {
      return fail(ErrorKind::invalid, "image_too_large",
                  "{} does not fit in the {} that the node has left for images", request.image,
                  describe_size(room));
    }
    // The minutes tell the server that the pull is alive even when its sizes round the same.
    const int64_t minutes = (now - began) / 1min;
    return request.on_progress(
        fmt::format("Pulling the image: {} downloaded{}{}", describe_size(downloaded),
                    unpacked > 0 ? ", " + describe_size(unpacked) + " unpacked" : "",
                    minutes > 0 ? ", in " + text::count_of(minutes, "minute") : ""));
  };
  const host::Outcome outcome = TRY(host::execute(command));
  if (outcome.status != 0) return explain(request, outcome.errors);
  return std::string(text::trim(outcome.output));
}

Result<std::string> Puller::pull(const PullRequest& request, int64_t room) {
  TRY(check_registry(request.image.registry));
  const Path folder = layout_.data() / "downloads" / request.lease.text();
  const Path auth_file = layout_.volatile_files(request.lease) / "auth.json";
  Result<std::string> id = download(request, room, folder, auth_file);
  TRY(host::remove_tree(auth_file));
  TRY(host::remove_tree(folder));
  return id;
}

}  // namespace sublet::agent

#include "agent/pods/image.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

#if defined(__aarch64__)
constexpr std::string_view kArchitecture = "arm64";
#else
constexpr std::string_view kArchitecture = "amd64";
#endif

void append_folder(std::string& path, std::string_view folder) {
  if (std::ranges::count(text::split(path, ':'), folder) > 0) return;
  path += fmt::format("{}{}", path.empty() ? "" : ":", folder);
}

// NVIDIA's images state it as "cuda>=12.4 brand=tesla,driver>=470,...". The other alternatives
// there rely on compatibility libraries that pods are not given.
std::optional<Version> cuda_needed(protocol::Environment environment) {
  const std::string off = text::lower(environment["NVIDIA_DISABLE_REQUIRE"]);
  if (off == "1" || off == "true") return std::nullopt;
  const std::string& requirement = environment["NVIDIA_REQUIRE_CUDA"];
  const size_t at = requirement.find("cuda>=");
  const std::string stated =
      at == std::string::npos ? environment["CUDA_VERSION"] : requirement.substr(at + 6);
  const auto version = Version::parse(stated.substr(0, stated.find_first_of(" ,")));
  return version ? std::optional(*version) : std::nullopt;
}

}  // namespace

std::vector<std::string> command_for(const Image& image, const protocol::PodOrder& order) {
  std::vector<std::string> command = order.entrypoint.value_or(image.Config.Entrypoint);
  if (command.size() == 1 && command[0].empty()) command.clear();
  const auto& arguments =
      order.command.empty() && !order.entrypoint ? image.Config.Cmd : order.command;
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

protocol::Environment environment_for(const Image& image, const protocol::PodOrder& order) {
  protocol::Environment environment{
      {"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"},
      {"HOSTNAME", order.name}};
  for (const std::string& entry : image.Config.Env) {
    const size_t equals = entry.find('=');
    if (equals != std::string::npos)
      environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  for (const auto& [name, value] : order.env) environment[name] = value;
  append_folder(environment["PATH"], fmt::format("{}/bin", protocol::pod::kTools));
  // First, so that no copy of the driver in the image comes before it, or before a share's shim.
  std::string libraries = protocol::pod::kDriverLibraries;
  for (const std::string_view folder : text::split(environment["LD_LIBRARY_PATH"], ':')) {
    if (!folder.empty()) append_folder(libraries, folder);
  }
  environment["LD_LIBRARY_PATH"] = libraries;
  return environment;
}

Result<> check_fits(const Image& image, const protocol::PodOrder& order, Version cuda) {
  if (!image.Architecture.empty() && image.Architecture != kArchitecture) {
    return fail(ErrorKind::invalid, "wrong_architecture",
                "{} is built for {}, and the node is {}; build it with --platform linux/{}",
                order.image, text::printable(image.Architecture, 20), kArchitecture, kArchitecture);
  }
  if (const auto needed = cuda_needed(environment_for(image, order)); needed > cuda) {
    return fail(
        ErrorKind::invalid, "cuda_too_old",
        "{0} needs CUDA {1}, and the node's driver supports {2}; use an image for {2} or older, "
        "or order with --min-cuda {1} (min_cuda in the API) to get a node that fits",
        order.image, *needed, cuda);
  }
  return {};
}

}  // namespace sublet::agent

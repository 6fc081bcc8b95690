#include "api/boot_door.hpp"

#include "api/problems.hpp"
#include "base/text.hpp"
#include "control/metal/jobs.hpp"

namespace sublet::api {

using namespace control;

// Each fetch is repeated until it works, so that a restart of the server costs no attempt. A node
// whose token is already out waits to be reset, and does not go on to boot its own drive here.
Result<std::string> BootDoor::script_for(const std::string& mac) const {
  const auto job =
      TRY(service_.database.write([&](Tx& tx) { return metal::call_for_job(tx, mac); }));
  if (!job) return "#!ipxe\nexit\n";
  if (job->called) return "#!ipxe\n:wait\nsleep 60\ngoto wait\n";
  const MetalPolicy& policy = service_.policy.metal;
  return fmt::format(
      "#!ipxe\n:again\nimgfree vmlinuz initrd ||\n"
      "kernel {0}/files/vmlinuz initrd=initrd sublet_job={0}/jobs/{1} sublet_mac={2} {3} || goto "
      "wait\n"
      "initrd {0}/files/initrd || goto wait\nboot ||\n:wait\nsleep 2\ngoto again\n",
      policy.installer_url(), job->token, job->mac, policy.kernel_options);
}

// A BMC reads a virtual CD in ranges.
Result<net::Response> BootDoor::file(const net::Request& request, const std::string& name) const {
  const host::Path path = host::Path(service_.policy.metal.installer) / name;
  if ((name != "vmlinuz" && name != "initrd" && name != "ipxe.iso") || !host::exists(path))
    return not_found("the installer has no {}", text::printable(name));
  net::Response response{.headers = {{"accept-ranges", "bytes"}},
                         .body = TRY(host::read_file(path))};
  const std::string_view range = request.header("range");
  if (!range.starts_with("bytes=")) return response;
  const auto ends = text::split(range.substr(6), '-');
  const int64_t size = std::ssize(response.body),
                first = text::to_integer(ends.front()).value_or(-1),
                last = std::min(text::to_integer(ends.back()).value_or(size), size - 1);
  if (ends.size() != 2 || first < 0 || first > last) return response;
  response.status = 206;
  response.headers["content-range"] = fmt::format("bytes {}-{}/{}", first, last, size);
  response.body = response.body.substr(first, last - first + 1);
  return response;
}

Result<std::string> BootDoor::serve_job(const net::Request& request,
                                        const net::Target& target) const {
  const std::string &token = target.path[2], what = target.path.size() > 3 ? target.path[3] : "";
  if (request.method == "POST") {
    TRY(service_.database.write([&](Tx& tx) -> Result<> {
      if (what == "result")
        return metal::finish_job(tx, token,
                                 TRY(json::parse<protocol::InstallerResult>(request.body)));
      return metal::note_progress(tx, token,
                                  TRY(json::parse<protocol::InstallerProgress>(request.body)).text);
    }));
    return "{}";
  }
  const metal::Job job =
      TRY(service_.database.read([&](Tx& tx) { return metal::job_with(tx, token); }));
  if (const auto offset = text::to_integer(what); offset && job.image)
    return service_.images.piece_of(*job.image, *offset);
  auto asked = TRY(json::parse<protocol::InstallerJob>(TRY(service_.keys.sealer.open(job.sealed))));
  if (job.image) asked.image = TRY(service_.images.map_of(*job.image));
  return json::print(asked);
}

Result<net::Response> BootDoor::serve(const net::Request& request) const {
  net::Target target = TRY(net::parse_target(request.target));
  const std::vector<std::string>& path = target.path;
  if (path.size() == 2 && path[1] == "boot.ipxe")
    return net::Response{.body = TRY(script_for(target.query["mac"]))};
  if (path.size() == 3 && path[1] == "files") return file(request, path[2]);
  if (path.size() >= 3 && path[1] == "jobs")
    return net::Response{.body = TRY(serve_job(request, target))};
  return not_found("this listener serves only installers");
}

net::Response BootDoor::handle(const net::Request& request) {
  Result<net::Response> response = serve(request);
  if (!response) return problem(request, response.error());
  response->headers["content-type"] = "application/octet-stream";
  return *std::move(response);
}

net::Response BootDoor::refuse(const net::Request& request, const net::Refusal& refusal) {
  return problem(request, refusal);
}

}  // namespace sublet::api

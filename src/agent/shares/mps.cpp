#include "agent/shares/mps.hpp"

#include <sched.h>
#include <sys/mount.h>

#include <future>

#include "base/text.hpp"
#include "host/mounts.hpp"

namespace sublet::agent {

host::Command Mps::control(std::string input) const {
  return {.arguments = {program_},
          .environment = {"CUDA_MPS_PIPE_DIRECTORY=" + pipes().native(),
                          "CUDA_MPS_LOG_DIRECTORY=" + (folder_ / "logs").native()},
          .input = std::move(input),
          .timeout = 20s};
}

Result<> Mps::start(const std::string& gpu, std::optional<int64_t> shm_bytes,
                    const host::Path& hidden) const {
  if (host::run(control("get_server_list\n"))) return {};
  const host::Path memory = pipes().parent_path();
  for (const host::Path& folder : {folder_, memory}) TRY(host::make_folder(folder, 0711));
  TRY(host::make_folder(folder_ / "logs"));
  if (shm_bytes && !host::is_mounted(memory) &&
      mount("tmpfs", memory.c_str(), "tmpfs", MS_NOSUID | MS_NODEV,
            fmt::format("size={},mode=711", *shm_bytes).c_str()) != 0) {
    return system_failure("mount", memory.native());
  }
  TRY(host::make_folder(pipes(), 0755));
  TRY(host::make_folder(shared_memory(), 01777));

  host::Command daemon = control("");
  // Each pod has user ids of its own, and without this flag the daemon serves one at a time.
  daemon.arguments.insert(daemon.arguments.end(), {"-d", "-multiuser-server"});
  daemon.environment.push_back("CUDA_VISIBLE_DEVICES=" + gpu);
  // On a thread of its own, which takes the mount namespace away with it.
  return std::async(
             std::launch::async,
             [&]() -> Result<> {
               if (shm_bytes) {
                 if (unshare(CLONE_NEWNS) != 0 ||
                     mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
                     mount(shared_memory().c_str(), "/dev/shm", nullptr, MS_BIND, nullptr) != 0 ||
                     // Or its copies of their mounts would keep other pods' disks alive.
                     umount2(hidden.c_str(), MNT_DETACH) != 0) {
                   return system_failure("give MPS its own /dev/shm");
                 }
               }
               TRY(host::run(daemon));
               return {};
             })
      .get();
}

void Mps::dismiss(int client) const {
  const std::string servers = host::run(control("get_server_list\n")).value_or("");
  for (const std::string_view server : text::words(servers)) {
    if (text::to_integer(server))
      (void)host::run(control(fmt::format("terminate_client {} {}\n", server, client)));
  }
}

Result<> Mps::stop() const {
  // It fails if there is no daemon, which is what is wanted.
  if (host::exists(pipes())) (void)host::run(control("quit\n"));
  TRY(host::unmount_beneath(folder_));
  return host::remove_tree(folder_);
}

}  // namespace sublet::agent

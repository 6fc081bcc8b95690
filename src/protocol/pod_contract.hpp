// What the agent and the programs that it mounts into a pod (podinit/) agree on.
#pragma once

namespace sublet::protocol::pod {

// Read-only, and shared by the node's pods. bin/ has the init under each of its names, libexec/
// has the host's SSH programs, and lib/ has their loader and libraries.
constexpr const char* kTools = "/.sublet/tools";
constexpr const char* kInit = "/.sublet/tools/bin/init";
constexpr const char* kLogin = "/.sublet/tools/bin/login";

// Read-only, and the pod's own. Lists hold NUL-terminated entries.
constexpr const char* kFiles = "/.sublet/pod";
constexpr const char* kCommand = "command";
constexpr const char* kEnvironment = "environment";
constexpr const char* kUser = "user";
constexpr const char* kFolder = "folder";
constexpr const char* kHostKey = "host_key";
constexpr const char* kAuthorizedKeys = ".ssh/authorized_keys";
constexpr const char* kMemberKey = "member_key";
// Any user of the pod may read these.
constexpr const char* kHostFile = "hostfile";
constexpr const char* kInterruption = "interruption.json";

// In a member of a multi-node lease. Debian's and Ubuntu's own ssh read it too.
constexpr const char* kSshConfig = "/etc/ssh/ssh_config.d/sublet.conf";

// One line from the init: "ready", "failed REASON" or "exited STATUS". Nothing of the image runs
// until the agent answers "ready" with SIGUSR1; after that the tenant can write anything here.
constexpr const char* kStatus = "/.sublet/status";
constexpr int kStatusBytes = 512;

// An abstract socket in the pod's network namespace. Each connection from outside gets a shell.
constexpr const char* kTerminalSocket = "sublet-terminal";

// A VM's init runs `kCommand` as this user, with these two sockets, once it has had SIGUSR1. Before
// that it runs each `kFileServer`N, and waits for its `kFileSocket`N. SIGHUP reboots the guest and
// SIGTERM shuts it down, each giving it this long. If it powers off, the status is "exited 0".
constexpr const char* kVmInit = "/.sublet/tools/bin/vm";
constexpr int kQemuUser = 1;
constexpr int kSerialDescriptor = 100;
constexpr int kQmpDescriptor = 101;
constexpr const char* kFileServer = "file-server-";
constexpr const char* kFileSocket = "/run/files-";
constexpr int kShutdownSeconds = 30;

constexpr const char* kDriverLibraries = "/usr/local/nvidia/lib64";

}  // namespace sublet::protocol::pod

#include "host/sockets.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace sublet::host {

// A long path goes through its folder's descriptor, since an address holds about a hundred bytes.
Result<Descriptor> listen_at(const Path& path) {
  unlink(path.c_str());
  const Descriptor folder = TRY(open_file(path.parent_path(), O_PATH | O_DIRECTORY));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name =
      path.native().size() < sizeof address.sun_path
          ? path.native()
          : fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().native());
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0)
    return system_failure("listen at", path.native());
  return listener;
}

}  // namespace sublet::host

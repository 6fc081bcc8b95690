#include "host/sockets.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace sublet::host {
namespace {

// Through its folder's descriptor, since an address holds only about a hundred bytes.
Result<Descriptor> attach_socket(const Path& path, int (*attach)(int, const sockaddr*, socklen_t),
                                 std::string_view action) {
  const Descriptor folder = TRY(open_file(path.parent_path(), O_PATH | O_DIRECTORY));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name =
      path.native().size() < sizeof address.sun_path
          ? path.native()
          : fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().native());
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return system_failure(action, path.native());
  return link;
}

}  // namespace

Result<Descriptor> listen_at(const Path& socket) {
  unlink(socket.c_str());
  Descriptor listener = TRY(attach_socket(socket, &bind, "listen at"));
  if (listen(listener.get(), SOMAXCONN) != 0) return system_failure("listen at", socket.native());
  return listener;
}

Result<Descriptor> connect_to(const Path& socket) {
  return attach_socket(socket, &connect, "connect to");
}

}  // namespace sublet::host

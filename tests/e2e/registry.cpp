#include "e2e/registry.hpp"

namespace sublet {

Registry::Registry(int port, bool needs_password) : port_(port) {
  std::string settings = fmt::format(
      "version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\n"
      "storage: {{filesystem: {{rootdirectory: {}}}}}\nhttp: {{addr: '127.0.0.1:{}'}}\n",
      (scratch_ / "blobs").native(), port);
  if (needs_password) {
    // kUser, and the bcrypt hash of kPassword.
    const host::Path users = scratch_.write(
        "users", "builder:$2y$04$m1nGWVWdGPSZWbcJyx9VvOPAlcc5VHEzZKeFG2uMuGYElehvC/HPS\n");
    settings += fmt::format("auth: {{htpasswd: {{realm: test, path: {}}}}}\n", users.native());
  }
  const host::Path program =
      host::find_program((checkout() / "build/tools/registry/usr/bin/docker-registry").native())
          .value_or("docker-registry");
  process_.emplace(host::Arguments{program, "serve", scratch_.write("registry.yml", settings)});
  eventually([&] { return is_listening(port); }, "the registry listen");
}

std::string Registry::push(const std::string& name, const std::vector<std::string>& changes,
                           const std::string& prepare) const {
  const Scratch work;
  std::string image = fmt::format("127.0.0.1:{}/{}", port_, name);
  std::string flags;
  for (const std::string& change : changes) flags += fmt::format(" --change '{}'", change);
  sh(fmt::format(R"sh(cd {0}; mkdir -p root/bin; cp "$(command -v busybox)" root/bin
                    chroot root /bin/busybox --install -s /bin
                    (cd root; {1}
                     tar -cf ../root.tar .)
                    printf '[network]\nnetwork_config_dir="{0}/net"\n' > conf; export CONTAINERS_CONF=$PWD/conf
                    podman="podman --root {0}/store --runroot {0}/run --tmpdir {0}/tmp --storage-driver vfs --events-backend none"
                    $podman import -q {2} root.tar {3}
                    $podman push -q --tls-verify=false --creds {4}:{5} {3})sh",
                 work.path().native(), prepare, flags, image, kUser, kPassword));
  return image;
}

}  // namespace sublet

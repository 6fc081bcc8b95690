// A small cloud image with the real cloud-init, served on loopback.
#pragma once

#include "e2e/shell.hpp"

namespace sublet {

class CloudImage {
 public:
  static bool can_be_made() { return host::exists(checkout() / "build/tools/cloud-init"); }

  CloudImage() {
    sh(fmt::format("{}/tests/guest/make-cloud-image {}", checkout().native(),
                   files_.path().native()));
    eventually([] { return is_listening(8000); }, "the web server");
  }

  void add_as(const User& admin, const std::string& name) const {
    admin.run(
        fmt::format("sublet admin images add {0} --url {1}/disk.qcow2 --checksum-url "
                    "{1}/SHA256SUMS --user root",
                    name, "http://127.0.0.1:8000"));
  }

 private:
  Scratch files_;
  Daemon web_{{"busybox", "httpd", "-f", "-p", "127.0.0.1:8000", "-h", files_.path()}};
};

// For what takes an emulated processor minutes on a busy machine.
inline void in_the_end(const std::function<bool()>& holds, std::string_view what,
                       std::source_location where = std::source_location::current()) {
  for (const Duration deadline = monotonic_now() + 10min; !holds();
       std::this_thread::sleep_for(1s)) {
    if (monotonic_now() > deadline) must<void>(internal("never saw {}", what), where);
  }
}

inline void await_machine(const User& tenant, const std::string& name) {
  in_the_end([&] { return tenant.lease(name).state >= protocol::LeaseState::active; },
             name + " start");
  if (const protocol::Lease lease = tenant.lease(name);
      lease.state > protocol::LeaseState::impaired)
    throw std::runtime_error(tenant.run(fmt::format("sublet show {0}; sublet logs {0}", name)));
}

// Returns once SSH answers from the new boot.
inline void reboot_machine(const User& tenant, const std::string& name) {
  const std::string boot =
      fmt::format("timeout 20 sublet ssh {} cat /proc/sys/kernel/random/boot_id", name);
  const std::string first = tenant.run(boot);
  tenant.run("sublet reboot " + name);
  in_the_end(
      [&] {
        const host::Outcome now = tenant.attempt(boot);
        return now.status == 0 && !now.output.starts_with(first);
      },
      "a new boot");
}

}  // namespace sublet

// A real MinIO server on the sandbox's loopback.
#pragma once

#include "e2e/shell.hpp"

namespace sublet {

class ObjectStore {
 public:
  static host::Path programs() { return checkout() / "build/tools/minio/bin"; }
  static bool is_installed() { return host::exists(programs() / "minio"); }
  static constexpr const char* kWhyNot = "./dev fetches MinIO only with micromamba on PATH";

  ObjectStore() { await_start(); }

  static void await_start() {
    eventually(
        [] {
          return sh("curl -so /dev/null -w '%{http_code}' 127.0.0.1:9000/minio/health/cluster || "
                    "true") == "200";
        },
        "MinIO start");
  }
  // The server's settings for backups and buckets.
  host::Path settings() const {
    constexpr std::string_view kKey = "access_key = 'admin', secret_key = 'a/secret@key'";
    return scratch.write("settings.toml",
                         fmt::format("storage.least_backup_interval = '1s'\nstorage.backups = {{ "
                                     "url = 'http://127.0.0.1:9000/backups', {0} }}\n"
                                     "storage.objects = {{ url = 'http://127.0.0.1:9000', {0}, "
                                     "client = '{1}/mc', measure_every = '1s' }}\n",
                                     kKey, programs().native()));
  }
  host::Path data() const { return scratch / "data"; }

  Scratch scratch;
  Daemon server{{programs() / "minio", "server", "--quiet", "--address", "127.0.0.1:9000", data()},
                {"MINIO_ROOT_USER=admin", "MINIO_ROOT_PASSWORD=a/secret@key", "MINIO_UPDATE=off",
                 "MINIO_BROWSER=off", "HOME=" + scratch.path().native()}};
};

}  // namespace sublet

// Administers a MinIO server through its own client, `mc`. Each call is safe to repeat.
#pragma once

#include <stop_token>

#include "host/process.hpp"

namespace sublet::connectors {

struct MinioLogin {
  std::string url;
  std::string access_key;
  std::string secret_key;
  std::string client;
  host::Path folder;  // For the client's own files, which hold no secret.
};

struct BucketGrant {
  std::string bucket;
  bool may_write = false;
};

class Minio {
 public:
  Minio(MinioLogin login, std::stop_token stop)
      : login_(std::move(login)), stop_(std::move(stop)) {}

  Result<> set_bucket(const std::string& bucket, int64_t quota_bytes, bool versioning) const;
  // Old versions included.
  Result<int64_t> size_of(const std::string& bucket) const;
  // Returns whether the bucket is gone. One with objects stays, unless they are to go too.
  Result<bool> remove_bucket(const std::string& bucket, bool with_objects) const;

  // A user with the policy reaches the objects of those buckets, and changes no bucket's settings.
  Result<> set_policy(const std::string& policy, std::span<const BucketGrant> grants) const;
  Result<> add_user(const std::string& access_key, const std::string& secret_key,
                    const std::string& policy) const;
  Result<> remove_user(const std::string& access_key) const;

 private:
  // The client's JSON. An error's code is the server's, such as `NoSuchBucket`.
  Result<std::string> run(const host::Arguments& arguments, std::string input = {}) const;

  MinioLogin login_;
  std::stop_token stop_;
};

}  // namespace sublet::connectors

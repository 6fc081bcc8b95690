// Makes the S3 server's buckets and users what the database says, and measures the buckets.
#pragma once

#include "connectors/minio.hpp"
#include "control/storage/buckets.hpp"
#include "store/database.hpp"

namespace sublet::control::storage {

// One thread at a time may use it.
class ObjectSteward {
 public:
  ObjectSteward(store::Database& database, const Policy& policy, const crypto::Sealer& sealer,
                connectors::Minio server)
      : database_(database), policy_(policy), sealer_(sealer), server_(std::move(server)) {}

  // Attends to keys, and then to the bucket that is most due. Returns whether there was one.
  Result<bool> make_round();

 private:
  enum class Outcome { settled, gone, failed };

  Result<> settle_key(const ObjectKey& key);
  Result<Outcome> settle_bucket(Bucket& bucket);
  Result<> record(const Bucket& seen, Outcome outcome);
  Result<> grant(const OrgId& org, const ProjectId& project, const Bucket* fresh = nullptr);

  store::Database& database_;
  const Policy& policy_;
  const crypto::Sealer& sealer_;
  connectors::Minio server_;
};

}  // namespace sublet::control::storage

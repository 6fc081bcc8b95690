// Debian's s3cmd against MinIO, with the keys that Sublet hands out.
#include "protocol/buckets.hpp"
#include "e2e/demo.hpp"
#include "e2e/object_store.hpp"

namespace sublet {
namespace {

TEST(Buckets, OpenToTheirProjectsKeysAndNoOthers) {
  if (!ObjectStore::is_installed()) GTEST_SKIP() << ObjectStore::kWhyNot;
  const ObjectStore store;
  const Demo demo({"--settings", store.settings()});
  const User& alice = demo.alice;
  demo.admin.run("sublet admin storage set-price objects 1000000 GiB-month");
  const auto client = [](const User& user, const std::string& arguments) {
    const auto key = user.json<protocol::ObjectKey>("sublet buckets keys create " + arguments);
    return fmt::format(
        "s3cmd --no-ssl --host=127.0.0.1:9000 --host-bucket=127.0.0.1:9000 --access_key={} "
        "--secret_key={} ",
        key.access_key, *key.secret_key);
  };
  const std::string
      bucket =
          "s3://" +
          alice.json<protocol::Bucket>("sublet buckets create models --quota 20MiB --versioning")
              .s3_name,
      bobs = "s3://" +
             demo.bob.json<protocol::Bucket>("sublet buckets create models --quota 1GiB").s3_name;
  alice.run("sublet projects create lab");
  const std::string own = client(alice, "own"), stranger = client(demo.bob, "own");
  const auto used = [&] {
    return alice.json<protocol::Page<protocol::Bucket>>("sublet buckets ls").items.at(0).used_bytes;
  };

  alice.run(
      fmt::format("echo first >small; {0} put small {1}/; echo second >small; {0} put small {1}/",
                  own, bucket));
  EXPECT_EQ(alice.run(own + "get --no-progress " + bucket + "/small -"), "second");
  eventually([&] { return used() == 13; }, "both versions measured");
  for (const std::string& other : {stranger, client(alice, "lab --project lab")}) {
    for (const std::string& attempt :
         {"ls " + bucket, "get " + bucket + "/small stolen", "put small " + bucket,
          "del " + bucket + "/small", fmt::format("cp {}/small {}/", bucket, bobs),
          std::string("mb s3://mine")})
      EXPECT_THAT(alice.fail(other + attempt), HasSubstr("403")) << attempt;
    EXPECT_THAT(alice.attempt(other + "ls").output, Not(HasSubstr(bucket)));
  }
  alice.run(stranger + "put small " + bobs);
  EXPECT_THAT(alice.fail(own + "rb " + bucket), HasSubstr("403"));

  // In parts, and past the quota.
  alice.run(fmt::format("head -c 24M /dev/urandom >big; {} put --multipart-chunk-size-mb=5 big {}/",
                        own, bucket));
  eventually([&] { return alice.attempt(own + "put small " + bucket).status != 0; },
             "the full bucket closed");
  alice.run(fmt::format(
      "{} get {}/big got; cmp big got; sublet buckets set models --quota 1GiB; {} put small {}",
      own, bucket, own, bucket));

  EXPECT_THAT(alice.fail("sublet buckets rm models"), HasSubstr("it is not empty"));
  alice.run(own + "ls " + bucket + "; sublet buckets keys rm own");
  eventually([&] { return alice.attempt(own + "ls " + bucket).status != 0; }, "the key revoked");
  alice.run("sublet buckets rm models --erase-objects");
  EXPECT_THAT(alice.run("sublet wipes models"),
              AllOf(HasSubstr("UTC: erased"), HasSubstr("all their versions")));
  EXPECT_FALSE(host::exists(store.data() / bucket.substr(5)));
  EXPECT_THAT(demo.admin.run("sublet admin invoices issue first-tenant --json"),
              HasSubstr("object buckets: storage"));
}

}  // namespace
}  // namespace sublet

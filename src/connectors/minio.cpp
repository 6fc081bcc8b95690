#include "connectors/minio.hpp"

#include "base/text.hpp"
#include "net/url.hpp"

namespace sublet::connectors {
namespace {

struct IamStatement {
  std::string Effect;
  std::vector<std::string> Action;
  std::vector<std::string> Resource;
};
SUBLET_RECORD(IamStatement, Effect, Action, Resource)

struct IamPolicy {
  std::string Version = "2012-10-17";
  std::vector<IamStatement> Statement;
};
SUBLET_RECORD(IamPolicy, Version, Statement)

struct BucketSize {
  int64_t size = 0;
};
SUBLET_RECORD(BucketSize, size)

struct McCause {
  std::optional<std::string> message;
};
SUBLET_RECORD(McCause, message)

struct McError {
  std::string message;
  std::optional<McCause> cause;
};
SUBLET_RECORD(McError, message, cause)

struct McReply {
  McError error;
};
SUBLET_RECORD(McReply, error)

constexpr const char* kAlias = "store";

std::string target_of(const std::string& bucket) { return fmt::format("{}/{}", kAlias, bucket); }

bool says(const Result<std::string>& reply, std::string_view words) {
  return !reply && reply.error().detail.contains(words);
}

}  // namespace

Result<std::string> Minio::run(const host::Arguments& arguments, std::string input) const {
  const std::string origin = TRY(net::Url::parse_http(login_.url)).origin();
  const size_t host_at = origin.find("//") + 2;
  host::Command command{
      .arguments = {login_.client, "--json", "--config-dir", login_.folder},
      .environment = {fmt::format("MC_HOST_{}={}{}:{}@{}", kAlias, origin.substr(0, host_at),
                                  login_.access_key, login_.secret_key, origin.substr(host_at))},
      .input = std::move(input)};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  // Measuring and emptying a bucket list all its objects.
  const bool is_long = arguments.front() == "du" || arguments.front() == "rb";
  host::Outcome outcome = TRY(host::execute(command, is_long ? Duration(1h) : 30s, stop_));
  if (outcome.status == 0) return std::move(outcome.output);
  const auto reply = json::parse<McReply>(outcome.output.substr(0, outcome.output.find('\n')));
  return fail(ErrorKind::unavailable, "object_store", "the S3 server: {}",
              text::printable(
                  reply ? fmt::format("{} {}", reply->error.message,
                                      reply->error.cause.value_or(McCause()).message.value_or(""))
                        : outcome.output + outcome.errors,
                  400));
}

Result<> Minio::set_bucket(const std::string& bucket, int64_t quota_bytes, bool versioning) const {
  TRY(run({"mb", "--ignore-existing", target_of(bucket)}));
  TRY(run({"quota", "set", target_of(bucket), "--size", std::to_string(quota_bytes)}));
  TRY(run({"version", versioning ? "enable" : "suspend", target_of(bucket)}));
  return {};
}

Result<int64_t> Minio::size_of(const std::string& bucket) const {
  return TRY(json::parse<BucketSize>(TRY(run({"du", "--versions", target_of(bucket)})))).size;
}

Result<bool> Minio::remove_bucket(const std::string& bucket, bool with_objects) const {
  const auto removed =
      with_objects ? run({"rb", "--force", target_of(bucket)}) : run({"rb", target_of(bucket)});
  if (says(removed, "not empty")) return false;
  if (!says(removed, "does not exist")) TRY(removed);
  const auto listed = run({"ls", target_of(bucket)});
  if (says(listed, "does not exist")) return true;
  TRY(listed);
  return internal("the S3 server still has {}", bucket);
}

Result<> Minio::set_policy(const std::string& policy, std::span<const BucketGrant> grants) const {
  // A policy needs a statement, and this one also keeps a key from making further keys.
  IamPolicy document{.Statement = {{"Deny", {"admin:CreateServiceAccount"}}}};
  for (const auto& [bucket, may_write] : grants) {
    document.Statement.push_back(
        {"Allow",
         {"s3:GetBucketLocation", "s3:GetBucketVersioning", "s3:ListBucket",
          "s3:ListBucketVersions", "s3:ListBucketMultipartUploads", "s3:ListMultipartUploadParts",
          "s3:AbortMultipartUpload", "s3:GetObject", "s3:GetObjectVersion", "s3:GetObjectTagging",
          "s3:DeleteObject", "s3:DeleteObjectVersion"},
         {"arn:aws:s3:::" + bucket, fmt::format("arn:aws:s3:::{}/*", bucket)}});
    if (may_write)
      document.Statement.back().Action.insert(document.Statement.back().Action.end(),
                                              {"s3:PutObject", "s3:PutObjectTagging"});
  }
  TRY(run({"admin", "policy", "create", kAlias, policy, "/dev/stdin"},
          json::print(document, json::Writing::skip_empty)));
  return {};
}

Result<> Minio::add_user(const std::string& access_key, const std::string& secret_key,
                         const std::string& policy) const {
  TRY(run({"admin", "user", "add", kAlias}, fmt::format("{}\n{}\n", access_key, secret_key)));
  TRY(run({"admin", "policy", "attach", kAlias, policy, "--user", access_key}));
  return {};
}

Result<> Minio::remove_user(const std::string& access_key) const {
  if (const auto removed = run({"admin", "user", "remove", kAlias, access_key});
      !says(removed, "does not exist"))
    TRY(removed);
  return {};
}

}  // namespace sublet::connectors

#include "protocol/lambda.hpp"
#include "base/json_view.hpp"
#include "support/cloud.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

struct LambdaExchange {
  std::string method;
  std::string path;
  std::string body;
  int status = 0;
  std::string reply;
};
SUBLET_RECORD(LambdaExchange, method, path, body, status, reply)

class Lambda : public CloudTest {
 public:
  void SetUp() override {
    node.host.features.insert(node.host.features.end(),
                              {protocol::Feature::vms, protocol::Feature::split_vms});
    must(cloud.admin.fetch(
        "POST", "/operator/v1/offers",
        R"({"id": "h100-sxm5", "product": "vm", "gpu_model": "H100", "price_per_gpu_hour": "2.495"})"));
    must(cloud.admin.fetch("POST", "/operator/v1/address-pools", R"({"range": "203.0.113.0/28"})"));
    add_ready_image(cloud.admin, "ubuntu-22-04");
    cloud.settle();
    call("POST", "/ssh-keys",
         fmt::format(R"({{"name": "laptop", "public_key": "{}"}})", kPublicKey));
  }

  // The data, or else the status and the error's code.
  std::string call(const std::string& method, const std::string& path, const std::string& body = "",
                   const Party* as = nullptr) {
    const net::Response response =
        (as != nullptr ? *as : alice).raw(method, "/lambda/api/v1" + path, body);
    exchanges.push_back({method, "/api/v1" + path, body, response.status, response.body});
    if (response.status == 200) return std::string(json::member_of(response.body, "data"));
    return fmt::format("{} {}", response.status,
                       field(std::string(json::member_of(response.body, "error")), "code"));
  }
  static std::string field(const std::string& object, std::string_view name) {
    return json::as_text(json::member_of(object, name))
        .value_or(std::string(json::member_of(object, name)));
  }
  std::string launch(const std::string& more = "", const std::string& type = "gpu_2x_h100_sxm5") {
    return call(
        "POST", "/instance-operations/launch",
        fmt::format(
            R"({{"region_name": "us-east-1", "instance_type_name": "{}", "ssh_key_names": ["laptop"]{}}})",
            type, more));
  }
  static std::vector<std::string> ids_in(const std::string& launched) {
    return must(json::parse<protocol::lambda::LambdaInstances>(launched)).instance_ids;
  }

  void use_every_operation() {
    const std::string rule =
        R"({"protocol": "tcp", "port_range": [80, 81], "source_network": "192.0.2.0/24", "description": "Web"})";
    const std::string ping =
        R"({"protocol": "icmp", "source_network": "0.0.0.0/0", "description": ""})";
    const std::string key = call("POST", "/ssh-keys", R"({"name": "made"})");
    EXPECT_THAT(field(key, "private_key"), HasSubstr("PRIVATE KEY"));
    const std::string files =
        "/filesystems/" +
        field(call("POST", "/filesystems", R"({"name": "Team", "region": "us-east-1"})"), "id");
    EXPECT_EQ(call("POST", "/filesystems", R"({"name": "Team", "region": "us-east-1"})"),
              "400 global/duplicate");
    const std::string ruleset =
        field(call("POST", "/firewall-rulesets",
                   R"({"name": "web", "region": "us-east-1", "rules": [)" + ping + "]}"),
              "id");
    EXPECT_THAT(call("PATCH", "/firewall-rulesets/" + ruleset, R"({"rules": [)" + rule + "]}"),
                HasSubstr(R"("port_range":[80,81])"));
    EXPECT_THAT(call("GET", "/firewall-rules"), HasSubstr("[22,22]"));
    call("PUT", "/firewall-rules", fmt::format(R"({{"data": [{}, {}]}})", rule, ping));
    call("PATCH", "/firewall-rulesets/global", R"({"rules": [)" + rule + "]}");
    const std::string id =
        ids_in(
            launch(fmt::format(
                R"(, "name": "my box", "hostname": "box", "file_system_names": ["Team"], "tags": [{{"key": "team", "value": "a b"}}],
        "image": {{"family": "ubuntu-22-04"}}, "user_data": "#cloud-config", "firewall_rulesets": [{{"id": "{}"}}])",
                ruleset)))
            .at(0);
    const std::string named = fmt::format(R"({{"instance_ids": ["{}"]}})", id);
    call("GET", "/instances/" + id);
    cloud.settle();
    EXPECT_EQ(field(call("POST", "/instances/" + id, R"({"name": "renamed"})"), "name"), "renamed");
    for (const char* path :
         {"/instances", "/instance-types", "/ssh-keys", "/file-systems", "/images",
          "/firewall-rulesets", "/firewall-rulesets/global", "/audit-events"})
      EXPECT_THAT(call("GET", path), testing::ContainsRegex(R"x("(id|name|event_id)":)x")) << path;
    EXPECT_THAT(call("GET", "/firewall-rulesets/" + ruleset), HasSubstr(id));
    EXPECT_EQ(call("DELETE", files), "400 filesystems/filesystem-in-use");
    EXPECT_EQ(call("DELETE", "/firewall-rulesets/" + ruleset),
              "400 firewall-rulesets/firewall-ruleset-in-use");
    EXPECT_EQ(launch("", "gpu_8x_h100_sxm5"),
              "400 instance-operations/launch/insufficient-capacity");
    EXPECT_EQ(launch("", "gpu_1x_nothing"), "404 global/object-does-not-exist");
    EXPECT_EQ(launch(R"(, "quantity": "two")"), "400 global/invalid-parameters");
    EXPECT_EQ(call("GET", "/instances/" + id, "", &bob), "404 global/object-does-not-exist");
    const Party stranger{&cloud, api::Listener::tenant, "guess"};
    EXPECT_EQ(call("GET", "/instances", "", &stranger), "401 global/invalid-api-key");
    call("POST", "/instance-operations/restart", named);
    EXPECT_EQ(cloud.lease(must(LeaseId::parse(id))).machine->reboots, 1);
    EXPECT_THAT(call("POST", "/instance-operations/terminate", named), HasSubstr("terminating"));
    cloud.settle();
    for (const std::string& path :
         {files, "/firewall-rulesets/" + ruleset, "/ssh-keys/" + field(key, "id")})
      EXPECT_THAT(call("DELETE", path), testing::StartsWith("{"));
  }

  std::vector<LambdaExchange> exchanges;
};
ON_BOTH_DATABASES(Lambda);

TEST_P(Lambda, EveryOperationFitsTheOpenApiDocument) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  use_every_operation();
  const Scratch scratch;
  const auto misfits = [&] {
    return must(
        host::run({"/usr/bin/python3", checkout() / "tests/machines/check_against_openapi.py",
                   host::Path(datasets) / "lambda/openapi-1.8.3.json",
                   scratch.write("exchanges", json::print(exchanges))}));
  };
  EXPECT_EQ(misfits(), "");
  exchanges.push_back({"GET", "/api/v1/images", "", 200, R"({"data": [{"id": 7}]})"});
  EXPECT_THAT(misfits(), HasSubstr("7 is not of type 'string'"));
}

TEST_P(Lambda, ServesEachMethodOfARealClient) {
  constexpr const char* kScript = R"(
      const [basePath, apiKey] = process.argv.slice(1);
      const api = new (require("lambda-cloud-node-api").LambdaCloudAPI)({ basePath, apiKey });
      (async () => {
        const type = (await api.listInstanceTypes()).gpu_2x_h100_sxm5;
        const key = await api.addSSHKey({ name: "made" });
        const { instance_ids: ids } = await api.launchInstance({
          region_name: type.regions_with_capacity_available[0].name, name: null, quantity: 2,
          instance_type_name: type.instance_type.name, ssh_key_names: [key.name] });
        const seen = [(await api.getRunningInstance(ids[0])).status, (await api.listRunningInstances()).length,
          (await api.restartInstances(ids)).restarted_instances.length,
          (await api.terminateInstances(ids)).terminated_instances.length];
        await api.deleteSSHKey(key.id);
        console.log(...seen, (await api.listSSHKeys()).length, (await api.listFileSystems()).length,
          await api.getRunningInstance("none").catch((reply) => reply.error.code));
      })();)";
  const LocalServer door([&](const net::Request& request) {
    cloud.settle();
    return cloud.dispatcher(api::Listener::tenant).handle(request);
  });
  EXPECT_EQ(must(host::run(
                {.arguments = {"node", "-e", kScript, door.url() + "/lambda/api/v1", alice.key},
                 .inherit_environment = true,
                 .folder = checkout() / "console"})),
            "active 2 2 2 1 0 global/object-does-not-exist\n");
}

TEST_P(Lambda, BehavesAsClientsRelyOn) {
  const auto types = must(json::parse<std::map<std::string, protocol::lambda::TypeOnSale>>(
      call("GET", "/instance-types")));
  EXPECT_EQ(types.at("gpu_2x_h100_sxm5").instance_type.price_cents_per_hour, 499);
  EXPECT_EQ(types.at("gpu_2x_h100_sxm5").instance_type.specs.vcpus, 24);
  const std::string other = field(call("POST", "/ssh-keys", R"({"name": "other"})"), "public_key");

  // All or none, with the same name.
  EXPECT_EQ(launch(R"(, "quantity": 5)"), "400 instance-operations/launch/insufficient-capacity");
  const std::vector<std::string> ids =
      ids_in(launch(R"(, "quantity": 4, "name": "worker", "a_newer_field": 1)"));
  ASSERT_THAT(ids, SizeIs(4));
  const std::string booting = call("GET", "/instances/" + ids[0]);
  EXPECT_EQ(field(booting, "status") + field(booting, "ip"), "booting");
  cloud.settle();
  const std::string active = call("GET", "/instances/" + ids[3]);
  EXPECT_EQ(field(active, "status") + " " + field(active, "name"), "active worker");
  EXPECT_THAT(field(active, "ip"), testing::StartsWith("203.0.113."));
  const protocol::PodOrder told = *node.desired.workloads.at(0).pod;
  EXPECT_EQ(told.links->public_admits.at(0).port, 22);
  EXPECT_THAT(told.authorized_keys, AllOf(SizeIs(1), Not(Contains(other))));
  EXPECT_THAT(call("GET", "/instance-types"),
              AllOf(HasSubstr("gpu_8x_h100_sxm5"), Not(HasSubstr("us-east-1"))));

  const Party basic{&cloud, api::Listener::tenant};
  const net::Headers login{{"authorization", "Basic " + crypto::to_base64(alice.key + ":")}};
  EXPECT_EQ(basic.raw("GET", "/lambda/api/v1/instances", "", login).status, 200);
  EXPECT_EQ(basic.raw("GET", "/v1/leases", "", login).status, 401);
}

}  // namespace
}  // namespace sublet

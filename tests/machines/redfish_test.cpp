#include "connectors/redfish/actions.hpp"
#include "machines/rack.hpp"

namespace sublet {
namespace {

namespace redfish = connectors::redfish;

redfish::Access access_to(const Rack& rack, std::string password = "first password") {
  return {
      .url = rack.server.url(), .user = "admin", .password = std::move(password), .timeout = 1s};
}

class Vendors : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Vendors,
                         testing::Values("plain", "dell", "hpe", "lenovo", "supermicro", "ami",
                                         "dgx", "nokia"),
                         [](const auto& each) { return each.param; });

TEST_P(Vendors, AreDrivenThroughTheirQuirks) {
  Rack rack(GetParam());
  {
    redfish::Session bmc(access_to(rack));
    const protocol::BmcReading found = must(redfish::inspect(bmc));
    EXPECT_THAT(found.gpus, SizeIs(2));
    EXPECT_EQ(found.memory_bytes, kGiB / 2);
    EXPECT_THAT(found.reset_types, Contains("ForceOff"));
    must(redfish::set_bios(bmc, found.system, {{"SecureBoot", R"("Enabled")"}, {"Sriov", "true"}}));
    for (const auto source :
         {redfish::BootFrom::network, redfish::BootFrom::media, redfish::BootFrom::disk}) {
      must(redfish::power_off(bmc, found.system));
      for (int again = 0; again < 2; ++again) {
        must(source == redfish::BootFrom::media
                 ? redfish::insert_media(bmc, found.system, "http://boot/cd")
                 : redfish::eject_media(bmc, found.system));
        must(redfish::boot_from(bmc, found.system, source));
      }
      must(redfish::power_on(bmc, found.system));
    }
    must(redfish::set_password(bmc, "second"));
  }
  std::vector<std::string> boots;
  boots.reserve(rack.boots.size());
  for (const sim::Boot& boot : rack.boots) boots.push_back(boot.target + boot.media);
  EXPECT_THAT(boots, ElementsAre("Pxe", "Cdhttp://boot/cd", "Hdd"));
  EXPECT_EQ(rack.state().bios.at("SecureBoot"), R"("Enabled")");
  redfish::Session again(access_to(rack, "second"));
  EXPECT_EQ(must(redfish::inspect(again)).power, "On");
}

TEST(BmcSessions, LogInAgainWhenForgottenAndOutWhenDone) {
  Rack rack("dell");
  {
    redfish::Session bmc(access_to(rack));
    must(redfish::host_system(bmc));
    rack.with([](auto& state) { state.tokens.clear(), state.failing_requests = 2; });
    must(redfish::host_system(bmc));
  }
  EXPECT_EQ(rack.state().logins, 2);
  EXPECT_THAT(rack.state().tokens, IsEmpty());
}

TEST(BmcSessions, SendARejectedPasswordOnceAndNeverAsBasic) {
  Rack rack("plain");
  redfish::Access access = access_to(rack, "wrong");
  access.may_use_basic = true;
  redfish::Session bmc(access);
  for (int again = 0; again < 3; ++again)
    EXPECT_THAT(refusal(redfish::inspect(bmc)), HasSubstr("bmc_password"));
  EXPECT_EQ(rack.state().rejected_logins, 1);
  for (const net::Request& request : rack.server.requests())
    EXPECT_EQ(request.header("authorization"), "");
  rack.with([](auto& state) { state.wants_new_password = true; });
  redfish::Session fresh(access_to(rack));
  EXPECT_THAT(refusal(redfish::inspect(fresh)), HasSubstr("wants the password of admin changed"));
}

TEST(BmcSessions, FollowNoLinkToAnotherHost) {
  const LocalServer elsewhere([](const net::Request&) { return net::Response(); });
  const LocalServer bmc([&](const net::Request& request) -> net::Response {
    if (request.method == "POST") return {201, {{"x-auth-token", "t"}}};
    if (request.target != "/redfish/v1") return {302, {{"location", elsewhere.url() + "/x"}}};
    return {
        200,
        {},
        fmt::format(
            R"({{"Systems": {{"@odata.id": "@{}/x"}}, "Links": {{"Sessions": {{"@odata.id": "{}/s"}}}}}})",
            elsewhere.url().substr(7), elsewhere.url())};
  });
  redfish::Session session(
      {.url = bmc.url(), .user = "admin", .password = "secret", .timeout = 1s});
  EXPECT_FALSE(redfish::inspect(session));
  EXPECT_THAT(elsewhere.requests(), IsEmpty());
}

}  // namespace
}  // namespace sublet

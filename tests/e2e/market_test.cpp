// Suppliers' real agents, and two real servers that trade with each other.
#include "base/text.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"
#include "protocol/federation.hpp"
#include "protocol/invoices.hpp"
#include "protocol/payouts.hpp"
#include "protocol/suppliers.hpp"

namespace sublet {
namespace {

// Alice joins the site's node as her own, and it passes.
protocol::SuppliedNode supply(Site& site, const std::string& claims) {
  site.open_accounts();
  site.alice.run("sublet supplier apply 'Garage GPUs' --account DE89370400440532013000");
  EXPECT_TRUE(site.admin.run("sublet admin suppliers ls --state pending").contains("Garage GPUs"));
  site.admin.run("sublet admin suppliers approve alice");
  EXPECT_FALSE(site.admin.run("sublet admin suppliers ls --state pending").contains("Garage GPUs"));
  const std::string command =
      site.alice.run("sublet supplier nodes add rig --region home " + claims);
  site.agent.emplace(host::Arguments{site.admin.programs / "sublet", "agent", "--config",
                                     site.scratch / "agent.toml", "--join",
                                     std::string(text::words(command).at(4))});
  protocol::SuppliedNode node;
  eventually(
      [&] {
        node = site.alice.json<protocol::SuppliedNode>("sublet supplier nodes show rig");
        return node.verification.at.has_value();
      },
      "the verification's end");
  EXPECT_EQ(node.verification.state, protocol::VerificationState::passed)
      << node.verification.detail;
  return node;
}

void await_listing(const User& buyer, const std::string& needs) {
  eventually([&] { return buyer.run("sublet market " + needs).contains("third party"); },
             "the listing");
}

TEST(Market, ASupplierBehindNatIsVerifiedRentedAndPaid) {
  Site site("health.burn = '1s'",
            "relay = { ports = '4000-4009', listen = '127.0.0.1' }\nmarket = { hold = '0s', "
            "minimum_payout = '0.01', probe_every = '1s' }");
  const protocol::HostFigures measured =
      supply(site, "--model H100 --gpus 8 --behind-nat --disk-speed 9999")
          .verification.measured.value();
  for (const auto& figure : {measured.disk_mb_per_s, measured.download_mbit, measured.upload_mbit})
    EXPECT_GT(figure, 0);
  const User &alice = site.alice, &bob = site.bob;
  alice.run("sublet supplier nodes sell rig --price 72");
  await_listing(bob, "--model H100");
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  EXPECT_THAT(bob.fail("sublet launch --operator-only --image " + image),
              HasSubstr("nothing that meets those needs"));
  EXPECT_THAT(site.admin.run("SUBLET_URL=https://localhost:8470 SUBLET_CA_FILE=" +
                             (site.scratch / "server/authority.crt").native() + " sublet market"),
              HasSubstr("third party"));
  EXPECT_THAT(bob.launch("--model H100 --name pod --image " + image).ssh->port,
              AllOf(testing::Ge(4000), testing::Le(4009)));
  EXPECT_THAT(bob.inside("pod", "sleep 2; nvidia-smi -L"), HasSubstr("H100"));
  EXPECT_THAT(bob.run("sublet show pod"), HasSubstr("Garage GPUs, a third party"));
  bob.run("sublet rm pod");

  const auto run = site.admin.json<protocol::PayoutRun>("sublet admin payouts run");
  EXPECT_EQ(run.total, money("0.017").scaled(bob.lease("pod").billed_seconds, 1, 2));
  EXPECT_THAT(site.admin.run(fmt::format("sublet admin payouts bank-file {}", run.id)),
              HasSubstr("DE89370400440532013000"));
  EXPECT_THAT(alice.run(fmt::format(
                  "sublet payout evidence {} | sublet payout verify - --key $(sublet invoice key)",
                  alice.json<protocol::Page<protocol::Payout>>("sublet payout ls").items.at(0).id)),
              HasSubstr("Payout 1 verifies"));
  EXPECT_THAT(site.admin.run("sublet admin market revenue"), HasSubstr("H100"));
}

TEST(Market, AnAmdPodHasItsOwnCardsAndStopsBeingBilledWhenOneIsLost) {
  Site site("health.burn = '1s'", "market.probe_every = '1s'");
  std::filesystem::remove_all(site.scratch / "driver");
  site.install_driver("mi300x");
  supply(site, "--model MI300X --gpus 8");
  site.alice.run("sublet supplier nodes sell rig --price 2");
  await_listing(site.bob, "--min-rocm 6.4 --min-memory 192");
  const Registry registry(5000, false);
  site.bob.launch("--min-rocm 6.4 --gpus 2 --name pod --image " + registry.push("busybox"));
  EXPECT_EQ(
      site.bob.inside("pod", "ls /dev/kfd /dev/dri/* | wc -l; ls /dev | grep -c nvidia || true"),
      "3\n0");
  for (int card = 0; card < 8; ++card)
    site.scratch.write(fmt::format("driver/faults/lost-{}", card), "");
  site.bob.await_state("pod", protocol::LeaseState::impaired);
}

TEST(Federation, TwoServersTradeALeaseThroughAPartitionAndAgreeToTheCent) {
  Site seller("", "placement.notice = '2s'");
  seller.open();
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  const std::string key =
      seller.admin.run("sublet admin partners add abroad --offer h100 --floor 377.77 --gpus 2");
  seller.admin.run("sublet admin credit abroad 10000");

  const Scratch folder;
  const User admin, carol;
  Daemon buyer({admin.programs / "sublet", "server", "--config",
                folder.write("server.toml", fmt::format(R"(
      data = '{}/data'
      public_host = 'localhost'
      listeners = {{ tenant.address = '127.0.0.1:9470', operator.address = '127.0.0.1:9471', agent.address = '127.0.0.1:9472' }}
      fleet = {{ sell_simulated = true, report_every = '500ms', silent_after = '4s' }})",
                                                        folder.path().native()))});
  eventually([&] { return buyer.output().contains("server started"); }, "the second server start");
  admin.run(fmt::format("sublet login http://127.0.0.1:9471 < {}",
                        (folder / "data/operator.key").native()));
  admin.run("sublet admin orgs create carol; sublet admin credit carol 10000");
  carol.run(fmt::format("echo {} | sublet login http://127.0.0.1:9470",
                        admin.run("sublet admin orgs keys create carol")));
  const std::string add =
      "sublet admin sources add home --url https://localhost:8470 --markup 20 --key-file - "
      "--authority " +
      (seller.scratch / "server/authority.crt").native();
  EXPECT_THAT(admin.fail("echo sublet_key_wrong | " + add), HasSubstr("cannot be used"));
  admin.run(fmt::format("echo {} | {}", key, add));
  const auto source = [&] {
    return admin.json<protocol::Page<protocol::Source>>("sublet admin sources ls").items.at(0);
  };

  await_listing(carol, "--interruptible");
  EXPECT_EQ(carol.launch("--model H100 --interruptible --gpus 2 --name pod --image " + image)
                .price_per_gpu_hour,
            money("453.324"));
  EXPECT_EQ(carol.inside("pod", "echo kept >/mark; nvidia-smi -L | wc -l"), "2");

  sh("nft 'add table inet partition; add chain inet partition in { type filter hook input priority "
     "0; }; add rule inet partition in tcp dport 8470 drop'");
  carol.await_state("pod", protocol::LeaseState::impaired);
  sh("nft delete table inet partition");
  carol.await_state("pod", protocol::LeaseState::active);
  EXPECT_EQ(carol.inside("pod", "cat /mark"), "kept");

  seller.alice.launch("--gpus 8 --image " + image);
  carol.await_state("pod", protocol::LeaseState::ended);
  eventually([&] { return source().live_leases == 0; }, "the trade's end");
  const auto invoice = seller.admin.json<protocol::Invoice>("sublet admin invoices issue abroad");
  eventually([&] { return source().books.invoices == 1; }, "the invoice taken in");
  const protocol::SourceBooks books = source().books;
  EXPECT_GT(invoice.subtotal, money("0.80"));
  EXPECT_EQ(books.recorded, invoice.subtotal);
  EXPECT_EQ(books.invoiced, invoice.subtotal);
  EXPECT_THAT(books.differences, IsEmpty());
  // Carol pays for no second that the seller did not bill.
  const int64_t seconds =
      seller.admin.json<protocol::Page<protocol::Lease>>("sublet admin leases ls --all")
          .items.at(0)
          .billed_seconds;
  EXPECT_EQ(invoice.subtotal, money("377.77").scaled(2 * seconds, 3600, 2));
  EXPECT_THAT(carol.lease("pod").billed_seconds, AllOf(testing::Gt(0), testing::Le(seconds)));
}

}  // namespace
}  // namespace sublet

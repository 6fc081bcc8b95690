#include "support/bazaar.hpp"

namespace sublet {

protocol::LeaseOrder Stall::order(int gpus, std::optional<Money> bid) const {
  protocol::LeaseOrder wanted = Cloud::order(gpus);
  wanted.offer = id.text();
  wanted.bid = bid;
  if (bid) wanted.term = protocol::Term::interruptible;
  return wanted;
}

void make_supplier(const Party& tenant, const std::string& name) {
  must(tenant.send<protocol::Supplier>(
      "PUT", "/v1/supplier",
      protocol::SupplierApplication{name, {name, "DE89 3704 0044 0532 0130 00"}}));
  must(tenant.cloud->admin.fetch("PATCH", fmt::format("/operator/v1/suppliers/{}", tenant.org),
                                 R"({"state": "approved"})"));
}

Stall add_stall(const Party& supplier, const std::string& name, int gpus,
                const std::function<void(FakeNode&)>& fit_out, const std::string& claimed_model) {
  const auto added = must(supplier.send<protocol::SuppliedNode>(
      "POST", "/v1/supplied-nodes",
      protocol::NewSuppliedNode{
          .name = name,
          .region = "home",
          .claimed = {.gpu_model = claimed_model, .gpus = gpus, .disk_mb_per_s = 3000}}));
  FakeNode& node = supplier.cloud->join(name, *added.join_token, gpus, [&](FakeNode& each) {
    for (protocol::GpuFacts& gpu : each.gpus) {
      gpu.model = kRtx4090;
      gpu.memory_bytes = 24 * kGiB;
    }
    if (fit_out) fit_out(each);
  });
  supplier.cloud->settle();
  return {supplier, added.id, node};
}

Party MarketTest::add_supplier(const std::string& name) {
  Party supplier = cloud.add_tenant(name, "0");
  make_supplier(supplier, name);
  return supplier;
}

Stall MarketTest::on_sale(const Party& supplier, const std::string& name, int gpus,
                          const protocol::ListingTerms& terms) {
  Stall stall = add_stall(supplier, name, gpus);
  must(stall.sell(terms));
  cloud.settle();
  return stall;
}

std::vector<protocol::Listing> MarketTest::search(const std::string& query) {
  return Party{&cloud, api::Listener::tenant}
      .get<protocol::Page<protocol::Listing>>("/v1/market/listings?" + query)
      .items;
}

LeaseId MarketTest::rent_for(const Party& buyer, const protocol::LeaseOrder& order, Duration span) {
  LeaseId lease = cloud.launch(buyer, order);
  cloud.run_until(cloud.clock.now() + span, 10h);
  must(cloud.ask(buyer, lease, "terminate"));
  cloud.settle();
  return lease;
}

Money MarketTest::owed_to(const Party& supplier) {
  const auto view = supplier.get<protocol::Supplier>("/v1/supplier");
  return view.held + view.payable;
}

}  // namespace sublet

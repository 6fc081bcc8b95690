#include "control/metal/yard.hpp"

#include "base/log.hpp"
#include "control/metal/foreman.hpp"

namespace sublet::control::metal {

void Yard::work(const NodeId& node, Wakeup& due, const std::stop_token& stop) const {
  Foreman foreman(works_, node, stop);
  while (!stop.stop_requested()) {
    const auto next = foreman.take_a_turn();
    log::succeeded(next, "look after a metal node");
    if (next == Foreman::Next::never) break;
    if (next != Foreman::Next::at_once) due.wait(stop, works_.policy.fleet.report_every);
  }
}

Result<> Yard::muster() {
  const auto nodes = TRY(
      works_.database.read([](Tx& tx) { return tx.select<NodeId>("SELECT id FROM metal_nodes"); }));
  posts_.clear_ended();
  for (const NodeId& node : nodes)
    posts_.fill(fleet::topic_of(node), std::bind_front(&Yard::work, this, node));
  return {};
}

}  // namespace sublet::control::metal

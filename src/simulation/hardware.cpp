#include "simulation/hardware.hpp"

#include "base/text.hpp"

namespace sublet::simulation {
namespace {

using Kind = Injury::Kind;
using protocol::Remedy;

constexpr int kFellOffTheBus = 79;

}  // namespace

Hardware::Hardware(Dice& dice, const Card& card) {
  using enum protocol::Isolation;
  for (int index = 0; index < kGpusPerNode; ++index) {
    cards_.push_back({.index = index,
                      .model = std::string(card.model),
                      .pci = fmt::format("00000000:{:02X}:00.0", 0x18 + 12 * index),
                      .memory_bytes = card.memory_gib * kGiB,
                      .numa_node = index / 4,
                      .cpu_millis = 12'000,
                      .host_memory_bytes = 200 * kGiB,
                      .classes = {dedicated, cooperative, team},
                      .bytes_per_eighth = card.memory_gib * kGiB * 9 / 80,
                      .firmware = "96.00.SIM.01"});
    swap_card(index, dice);
  }
}

void Hardware::swap_card(int index, Dice& dice) {
  cards_[index].uuid = "GPU-simulated-" + dice.token(12);
  cards_[index].serial = "SIM" + text::upper(dice.token(8));
  std::erase_if(injuries, [&](const Injury& injury) {
    return injury.kind <= Kind::leftover && injury.card == index;
  });
}

int Hardware::index_of(const std::string& gpu) const {
  const auto found = std::ranges::find(cards_, gpu, &protocol::GpuFacts::uuid);
  return found == cards_.end() ? -1 : found->index;
}

bool Hardware::has(Kind kind) const {
  return std::ranges::count(injuries, kind, &Injury::kind) > 0;
}

bool Hardware::has(Kind kind, const std::string& gpu) const {
  return std::ranges::any_of(injuries, [&](const Injury& injury) {
    return injury.kind == kind && cards_[injury.card].uuid == gpu;
  });
}

bool Hardware::is_shown(const std::string& gpu) const {
  const int index = index_of(gpu);
  return index >= 0 && std::ranges::none_of(injuries, [&](const Injury& injury) {
           return injury.card == index && injury.xid == kFellOffTheBus;
         });
}

std::vector<protocol::GpuFacts> Hardware::shown() const {
  std::vector<protocol::GpuFacts> all = cards_;
  if (!injuries.empty())
    std::erase_if(all, [&](const protocol::GpuFacts& card) { return !is_shown(card.uuid); });
  return all;
}

bool Hardware::serves(const std::string& gpu) const {
  return index_of(gpu) >= 0 && !has(Kind::xid, gpu) && !has(Kind::driver) && !has(Kind::power);
}

bool Hardware::passes_validation(const std::string& gpu) const {
  return serves(gpu) && !has(Kind::latent, gpu) && !has(Kind::counter, gpu) &&
         !has(Kind::leftover, gpu);
}

std::vector<agent::FaultLog::Condition> Hardware::conditions() const {
  using protocol::Component;
  std::vector<agent::FaultLog::Condition> found;
  for (const Injury& injury : injuries) {
    const std::string& gpu = cards_[injury.card].uuid;
    if (injury.kind == Kind::counter && injury.cure == Remedy::reset_gpu)
      found.push_back({{"remap_pending", Component::gpu, gpu, Remedy::reset_gpu, false,
                        "a memory row waits to be remapped"}});
    if (injury.kind == Kind::counter && injury.cure != Remedy::reset_gpu)
      found.push_back({{"pcie_width", Component::gpu, gpu, Remedy::inspect, false,
                        "its PCIe link has 8 of 16 lanes"}});
    if (const std::string port = fmt::format("mlx5_{}:1", injury.card); injury.kind == Kind::link)
      found.push_back(
          {{"link_down", Component::link, port, Remedy::inspect, false, port + ": it is down"}});
    if (injury.kind == Kind::driver)
      found.push_back({{"probe_hung", Component::driver, "", Remedy::reboot_node, true,
                        "the NVIDIA driver did not answer within 30s"}});
  }
  return found;
}

bool Hardware::reset(const std::string& gpu) {
  if (!is_shown(gpu) || has(Kind::leftover, gpu) || has(Kind::driver)) return false;
  std::erase_if(injuries, [&](const Injury& injury) {
    return injury.cure == Remedy::reset_gpu && injury.card == index_of(gpu);
  });
  return true;
}

void Hardware::reboot() {
  std::erase_if(injuries, [](const Injury& injury) { return injury.cure <= Remedy::reboot_node; });
}

}  // namespace sublet::simulation

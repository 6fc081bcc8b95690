// A simulated server's cards, and what is really wrong with it.
#pragma once

#include "agent/health/fault_log.hpp"
#include "protocol/fleet.hpp"
#include "simulation/agenda.hpp"

namespace sublet::simulation {

constexpr std::string_view kGpuModel = "NVIDIA H100 80GB HBM3";
constexpr int kGpusPerNode = 8;

struct Card {
  std::string_view model = kGpuModel;
  int64_t memory_gib = 80;
};

struct Injury {
  enum class Kind {
    xid,       // The card stops, and the kernel says so.
    counter,   // It works on, and a counter shows it.
    latent,    // It shows only under load.
    leftover,  // A process that outlived its pod still has it.
    link,
    driver,  // It hangs.
    power,
  };

  Kind kind{};
  int card = 0;
  int xid = 0;
  protocol::Remedy cure = protocol::Remedy::inspect;  // The mildest that works.
  int64_t id = 0;
};

class Hardware {
 public:
  Hardware(Dice& dice, const Card& card);

  const std::vector<protocol::GpuFacts>& cards() const { return cards_; }
  // Those that the driver shows.
  std::vector<protocol::GpuFacts> shown() const;
  int index_of(const std::string& gpu) const;
  bool has(Injury::Kind kind) const;
  bool has(Injury::Kind kind, const std::string& gpu) const;
  bool is_shown(const std::string& gpu) const;
  // Whether a tenant's work would run on it.
  bool serves(const std::string& gpu) const;
  bool passes_validation(const std::string& gpu) const;
  // What the agent's probes would find.
  std::vector<agent::FaultLog::Condition> conditions() const;

  // Returns whether the driver let it.
  bool reset(const std::string& gpu);
  void reboot();
  void swap_card(int index, Dice& dice);

  std::vector<Injury> injuries;

 private:
  std::vector<protocol::GpuFacts> cards_;
};

}  // namespace sublet::simulation

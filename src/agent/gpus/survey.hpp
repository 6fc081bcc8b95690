// One look at the driver and its cards.
#pragma once

#include "agent/gpus/activity.hpp"
#include "agent/gpus/mig.hpp"
#include "agent/gpus/vitals.hpp"
#include "protocol/fleet.hpp"

namespace sublet::agent {

// An idle card shows a few MiB in use; a CUDA context takes hundreds.
constexpr int64_t kIdleBytes = 64 * kMiB;
// One part in this many of a card's memory is sold to no share.
constexpr int64_t kMarginParts = 128;

struct Card {
  protocol::GpuFacts facts;
  int minor = 0;  // Of /dev/nvidiaN or /dev/dri/renderDN, which need not be its index.
  bool busy = false;
  bool persistent = false;
  bool mig = false;
  bool on_nvswitch = false;
  std::optional<bool> fabric_ready;  // Empty where the driver does not say.
  Activity activity;
  std::vector<mig::Instance> instances;
  Vitals vitals;
};
SUBLET_RECORD(Card, facts, minor, busy, persistent, mig, on_nvswitch, fabric_ready, activity,
              instances, vitals)

struct Survey {
  const Card* find(std::string_view uuid) const;
  // Beneath /dev, and followed by a card's `minor`.
  std::string_view device_prefix() const { return rocm_version ? "dri/renderD" : "nvidia"; }

  std::string library;  // The path of libnvidia-ml.so.1.
  std::string driver_version;
  Version cuda_version;
  bool simulated = false;
  std::vector<Card> cards;  // Those that answer.
  std::vector<std::string> silent_cards;
  std::optional<Version> rocm_version;  // Set if the cards are AMD's.
};
SUBLET_RECORD(Survey, library, driver_version, cuda_version, simulated, cards, silent_cards,
              rocm_version)

// Calls NVML in this process. Only `sublet gpu-survey` should, because a call can hang.
Result<Survey> survey_here(const host::Path& driver_root);
// Runs `sublet gpu-survey` as a child.
Result<Survey> survey(const host::Path& driver_root, Duration timeout);

}  // namespace sublet::agent

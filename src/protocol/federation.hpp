// Trade between operators, on the wire. A partner buys our spare capacity, and a source sells us
// its own.
#pragma once

#include "protocol/market.hpp"

namespace sublet::protocol {

struct NewPartner {
  std::string name;
  std::string offer;
  std::optional<std::string> region;
  Money floor;
  int64_t most_gpus = 0;
  static constexpr Note kNotes[] = {
      {"name", "Of the organisation that is made for it. Give that credit, or a contract."},
      {"offer", "An offer of pods with whole GPUs."},
      {"region", "It may be left out if the cloud has only one."},
      {"floor", "What the partner pays for a GPU-hour."}};
};
SUBLET_RECORD(NewPartner, name, offer, region, floor, most_gpus)

struct PartnerChange {
  std::optional<Money> floor;
  std::optional<bool> on_sale;
  static constexpr Note kNotes[] = {{"floor", "For new leases."}};
};
SUBLET_RECORD(PartnerChange, floor, on_sale)

struct Partner {
  OrgId org;
  std::string name;
  std::string offer;
  std::string region;
  Money floor;
  bool on_sale = true;
  std::optional<std::string> key;
  static constexpr Note kNotes[] = {
      {"key", "For the partner's operator. It is shown only when it is made."}};
};
SUBLET_RECORD(Partner, org, name, offer, region, floor, on_sale, key)

// What a partner may order now.
struct SpareCapacity {
  std::string offer;
  std::string region;
  Money floor;
  std::string currency;
  Duration notice{};
  int64_t most_gpus = 0;
  int64_t free_gpus = 0;
  std::optional<std::string> gpu_model;
  int64_t gpu_memory_bytes = 0;
  Resources per_gpu;
  Version cuda;
  std::optional<Version> rocm;
  bool simulated = false;
  static constexpr Note kNotes[] = {{"free_gpus", "The most on one node."},
                                    {"gpu_model", "Null while no node serves the offer."}};
};
SUBLET_RECORD(SpareCapacity, offer, region, floor, currency, notice, most_gpus, free_gpus,
              gpu_model, gpu_memory_bytes, per_gpu, cuda, rocm, simulated)

struct NewSource {
  std::string name;
  std::string url;
  std::string key;
  std::optional<std::string> authority;
  Percent markup;
  static constexpr Note kNotes[] = {
      {"url", "The other operator's tenant listener."},
      {"key", "The key that it made for you as its partner. It is stored encrypted."},
      {"authority", "PEM text, if its certificate is not one that this server trusts."},
      {"markup", "Added to its floor to give yours: 0 to 1000."}};
};
SUBLET_RECORD(NewSource, name, url, key, authority, markup)

struct SourceChange {
  std::optional<Percent> markup;
  std::optional<bool> on_sale;
  std::optional<std::string> key;
};
SUBLET_RECORD(SourceChange, markup, on_sale, key)

struct SourceBooks {
  Money recorded;
  Money invoiced;
  Money uninvoiced;
  int64_t invoices = 0;
  std::vector<std::string> differences;
  static constexpr Note kNotes[] = {
      {"recorded", "What its leases have cost by our own records, before tax."},
      {"invoiced", "The subtotals of its invoices that have verified."},
      {"differences",
       "What it has invoiced that our records do not bear out. Empty if the books agree."}};
};
SUBLET_RECORD(SourceBooks, recorded, invoiced, uninvoiced, invoices, differences)

struct Source {
  OrgId org;
  std::string name;
  std::string url;
  ListingId listing;
  Percent markup;
  bool on_sale = false;
  std::optional<SpareCapacity> capacity;
  std::optional<Time> heard_at;
  std::optional<std::string> failure;
  int64_t live_leases = 0;
  SourceBooks books;
  static constexpr Note kNotes[] = {{"failure", "Why the last attempt to reach it failed."}};
};
SUBLET_RECORD(Source, org, name, url, listing, markup, on_sale, capacity, heard_at, failure,
              live_leases, books)

}  // namespace sublet::protocol

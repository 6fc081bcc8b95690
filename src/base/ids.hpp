// Typed identifiers. They sort by creation time and are safe in paths, URLs and commands.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/crypto.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace sublet {

std::string make_id(std::string_view prefix, Time now, Random& random);
Result<> check_id(std::string_view prefix, std::string_view text);

struct IdPrefix {
  constexpr IdPrefix(const char* name) {
    std::copy_n(name, std::string_view(name).size(), letters);
  }
  char letters[8]{};
};

template <IdPrefix kPrefix>
class Id {
 public:
  static constexpr std::string_view kFormat = "id";

  Id() = default;
  static Id make(Time now, Random& random) { return Id(make_id(kPrefix.letters, now, random)); }
  static Result<Id> parse(std::string_view text) {
    TRY(check_id(kPrefix.letters, text));
    return Id(std::string(text));
  }

  const std::string& text() const { return text_; }
  auto operator<=>(const Id&) const = default;

 private:
  explicit Id(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

using AddressId = Id<"address">;
using ApiKeyId = Id<"key">;
using AuditId = Id<"audit">;
using BatchId = Id<"batch">;
using BucketId = Id<"bucket">;
using ClusterId = Id<"cluster">;
using CopyId = Id<"copy">;
using CreditNoteId = Id<"note">;
using DeliveryId = Id<"msg">;
using EventId = Id<"event">;
using FileId = Id<"file">;
using GroupId = Id<"group">;
using HoldId = Id<"hold">;
using ImageId = Id<"image">;
using InvitationId = Id<"invite">;
using InvoiceId = Id<"invoice">;
using LeaseId = Id<"lease">;
using ListingId = Id<"listing">;
using MailId = Id<"mail">;
using MemberId = Id<"member">;
using ModelId = Id<"model">;
using NetworkId = Id<"net">;
using NodeId = Id<"node">;
using ObjectKeyId = Id<"s3key">;
using OrgId = Id<"org">;
using OutageId = Id<"outage">;
using PaymentId = Id<"pay">;
using PayoutId = Id<"payout">;
using PayoutRunId = Id<"run">;
using PoolId = Id<"pool">;
using ProjectId = Id<"project">;
using RepairId = Id<"repair">;
using SessionId = Id<"session">;
using SshKeyId = Id<"sshkey">;
using TicketId = Id<"ticket">;
using ServerId = Id<"server">;
using UsageId = Id<"usage">;
using UserId = Id<"user">;
using VolumeId = Id<"volume">;
using WebhookId = Id<"hook">;

// Checks a name chosen by a person that also goes into host names, paths or commands.
Result<> check_slug(std::string_view text);
// Checks a name chosen by a person that is only ever shown.
Result<> check_label(std::string_view text);
// Checks text of several lines that is only ever shown.
Result<> check_prose(std::string_view text, size_t most_bytes);

}  // namespace sublet

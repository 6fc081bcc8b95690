#include "control/catalog/images.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "connectors/disk_images.hpp"
#include "control/identity/organisations.hpp"
#include "net/url.hpp"

namespace sublet::control::catalog {
namespace {

using protocol::ImageState;
using protocol::NewImage;

constexpr std::string_view kSeenBy = "state <> 'removed' AND (org IS NULL OR org = ?)";

Result<> fill_from_standard(NewImage& request) {
  std::vector<std::string> names;
  for (const NewImage& known : standard_images()) {
    names.push_back(known.name);
    if (known.name != request.standard) continue;
    for (const auto field : {&NewImage::url, &NewImage::checksum_url, &NewImage::user,
                             &NewImage::family, &NewImage::description}) {
      if (!(request.*field) && (field != &NewImage::checksum_url || !request.checksum))
        request.*field = known.*field;
    }
    return {};
  }
  return invalid("standard: choose from {}", text::join(names, ", "));
}

Result<std::string> without_secrets(const std::string& url) {
  const net::Url parts = TRY(net::Url::parse_http(url));
  return text::printable(parts.origin() + parts.path, 500);
}

Result<MachineImage> image_from(Tx& tx, const NewImage& request) {
  TRY(about("name", check_slug(request.name)));
  if (ImageId::parse(request.name)) return invalid("name: it must not look like an image's id");
  if (!request.url || !request.user)
    return fail(ErrorKind::invalid, "missing_field", "{}: give one, or a `standard`",
                request.url ? "user" : "url");
  if (request.checksum.has_value() == request.checksum_url.has_value())
    return invalid("checksum: give it or `checksum_url`, and not both");
  MachineImage made{.id = tx.new_id<ImageId>(),
                    .name = request.name,
                    .family = request.family.value_or(request.name),
                    .description = request.description.value_or(""),
                    .user = *request.user,
                    .firmware = request.firmware.value_or(protocol::Firmware::uefi),
                    .source = TRY(about("url", without_secrets(*request.url))),
                    .created_at = tx.now()};
  TRY(about("family", check_slug(made.family)));
  TRY(about("user", check_slug(made.user)));
  if (!made.description.empty()) TRY(about("description", check_label(made.description)));
  if (request.checksum)
    made.checksum = TRY(about("checksum", connectors::parse_checksum(*request.checksum)));
  if (request.checksum_url)
    made.checksum_source = TRY(about("checksum_url", without_secrets(*request.checksum_url)));
  return made;
}

Result<MachineImage> lock_own_image(Tx& tx, const std::optional<OrgId>& owner,
                                    std::string_view reference) {
  TRY(tx.lock("images", TRY(image(tx, owner, reference)).id.text()));
  MachineImage found = TRY(image(tx, owner, reference));
  if (!owner || found.org == owner) return found;
  return fail(ErrorKind::forbidden, "not_yours", "{} is the operator's image", found.name);
}

}  // namespace

std::vector<NewImage> standard_images() {
  const auto debian = [](int version, std::string_view release) -> NewImage {
    const std::string folder =
        fmt::format("https://cloud.debian.org/images/cloud/{}/latest", release);
    return {.name = fmt::format("debian-{}", version),
            .url = fmt::format("{}/debian-{}-generic-amd64.qcow2", folder, version),
            .checksum_url = folder + "/SHA512SUMS",
            .user = "debian",
            .family = fmt::format("debian-{}", version),
            .description = fmt::format("Debian {}, with no GPU driver", version)};
  };
  const auto ubuntu = [](std::string_view version, std::string_view release) -> NewImage {
    const std::string folder =
        fmt::format("https://cloud-images.ubuntu.com/releases/{}/release", release);
    const std::string name = fmt::format("ubuntu-{}-04", version);
    return {.name = name,
            .url = fmt::format("{}/ubuntu-{}.04-server-cloudimg-amd64.img", folder, version),
            .checksum_url = folder + "/SHA256SUMS",
            .user = "ubuntu",
            .family = name,
            .description = fmt::format("Ubuntu {}.04 LTS, with no GPU driver", version)};
  };
  return {debian(12, "bookworm"), debian(13, "trixie"), ubuntu("22", "jammy"),
          ubuntu("24", "noble")};
}

Result<MachineImage> add_image(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                               const std::optional<OrgId>& owner, NewImage request) {
  if (request.standard) TRY(fill_from_standard(request));
  MachineImage made = TRY(image_from(tx, request));
  made.org = owner;
  TRY(owner ? identity::lock(tx, *owner) : tx.lock_placement());
  const auto others = TRY(tx.all<MachineImage>(
      fmt::format("WHERE state <> 'removed' AND {}", identity::owned_by(owner)), owner));
  if (std::ranges::count(others, made.name, &MachineImage::name) > 0)
    return fail(ErrorKind::conflict, "name_taken", "name: there is already an image \"{}\"",
                made.name);
  if (owner && std::ssize(others) >= policy.images.most_per_org)
    return fail(ErrorKind::conflict, "limit_reached", "you may have {}; remove one first",
                text::count_of(policy.images.most_per_org, "image"));
  TRY(tx.insert(made));
  const connectors::ImageSource source{*request.url, made.checksum, request.checksum_url};
  TRY(tx.execute("INSERT INTO image_sources (image, sealed) VALUES (?, ?)", made.id,
                 sealer.seal(json::print(source), tx.random())));
  tx.notify(std::string(kImageTopic));
  return made;
}

Result<MachineImage> image(Tx& tx, const std::optional<OrgId>& viewer, std::string_view reference) {
  auto found =
      TRY(!viewer && ImageId::parse(reference)
              ? tx.find<MachineImage>("WHERE id = ? AND state <> 'removed'", reference)
              : tx.find<MachineImage>(
                    fmt::format("WHERE {} AND (id = ? OR name = ?) ORDER BY org IS NULL", kSeenBy),
                    viewer.value_or(OrgId()), reference, reference));
  if (!found) return not_found("there is no image \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<store::PageOf<MachineImage>> images(Tx& tx, const std::optional<OrgId>& viewer,
                                           const store::PageRequest& page) {
  return store::page<MachineImage>(
      tx, page,
      viewer ? store::Where().add(kSeenBy, *viewer) : store::Where().add("state <> 'removed'"));
}

Result<MachineImage> image_to_order(Tx& tx, const std::optional<OrgId>& buyer,
                                    std::string_view reference) {
  const auto seen = TRY(tx.all<MachineImage>(
      fmt::format("WHERE {} ORDER BY org IS NULL, id DESC", kSeenBy), buyer.value_or(OrgId())));
  const auto is_on_offer = [&](const MachineImage& each) {
    return each.state == ImageState::ready && each.deprecated_at.value_or(Time::max()) > tx.now();
  };
  const auto newest_of = [&](std::string_view family) {
    return std::ranges::find_if(
        seen, [&](const MachineImage& each) { return each.family == family && is_on_offer(each); });
  };
  auto found = newest_of(reference);
  if (found == seen.end())
    found = std::ranges::find_if(seen, [&](const MachineImage& each) {
      return each.name == reference || each.id.text() == reference;
    });
  if (found == seen.end())
    return fail(ErrorKind::invalid, "unknown_image",
                "image: there is no \"{}\"; `sublet images ls` lists them",
                text::printable(reference));
  // So that it cannot be removed meanwhile.
  TRY(tx.lock("images", found->id.text()));
  if (is_on_offer(*found)) return image(tx, buyer, found->id.text());
  if (found->state != ImageState::ready)
    return fail(ErrorKind::conflict, "image_not_ready", "image: {} {}", found->name,
                found->failure ? "was refused: " + *found->failure : "is still being fetched");
  const auto successor = newest_of(found->family);
  return fail(ErrorKind::conflict, "image_deprecated", "image: {} was deprecated at {}{}",
              found->name, in_words(*found->deprecated_at),
              successor == seen.end() ? "" : "; use " + successor->name);
}

Result<MachineImage> deprecate_image(Tx& tx, const std::optional<OrgId>& owner,
                                     std::string_view reference, std::optional<Time> from) {
  MachineImage found = TRY(lock_own_image(tx, owner, reference));
  found.deprecated_at = from;
  TRY(tx.update(found));
  return found;
}

Result<MachineImage> remove_image(Tx& tx, const std::optional<OrgId>& owner,
                                  std::string_view reference) {
  MachineImage found = TRY(lock_own_image(tx, owner, reference));
  const std::string named = fmt::format(R"(%"image":"{}"%)", found.id);
  const auto users = TRY(tx.value<int64_t>(
      "SELECT (SELECT COUNT(*) FROM leases WHERE ended_at IS NULL AND pod LIKE ?) + "
      "(SELECT COUNT(*) FROM metal_nodes WHERE host LIKE ?)",
      named, named));
  if (users > 0)
    return fail(ErrorKind::conflict, "in_use",
                "{} is in use by {}; deprecate it, and remove it when they have ended", found.name,
                text::count_of(users, "machine"));
  found.state = ImageState::removed;
  TRY(tx.update(found));
  tx.notify(std::string(kImageTopic));
  return found;
}

}  // namespace sublet::control::catalog

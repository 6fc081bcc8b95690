#include "installer/writing.hpp"

#include "base/crypto.hpp"
#include "host/process.hpp"

namespace sublet::installer {
namespace {

using protocol::ImageMap;

constexpr int64_t kSeedBytes = 8 * kMiB;

Result<Drive> boot_drive(const protocol::InstallerJob& job, std::span<const Drive> drives) {
  const auto found = job.boot_drive
                         ? std::ranges::find(drives, *job.boot_drive,
                                             [](const Drive& each) { return each.seen.serial; })
                         : std::ranges::min_element(drives, {}, [](const Drive& each) {
                             return std::pair(each.seen.bytes, each.seen.serial);
                           });
  if (found == drives.end())
    return internal("it has no drive {}", job.boot_drive.value_or("at all"));
  return *found;
}

// The gaps are zeroed, since an erased drive may read as anything.
Result<> write_image(const Drive& drive, const ImageMap& map, const FetchPiece& fetch,
                     const Progress& progress) {
  int64_t end = 0;
  for (size_t done = 0; const protocol::ImagePiece& piece : map.pieces) {
    progress(fmt::format("Writing the image: {}%", 100 * done++ / map.pieces.size()));
    const std::string bytes = TRY(fetch(piece.offset));
    if (crypto::sha256_hex(bytes) != piece.sha256)
      return internal("the image came damaged at byte {}", piece.offset);
    TRY(drive.zero(end, piece.offset - end));
    TRY(drive.write(piece.offset, bytes));
    end = piece.offset + std::ssize(bytes);
    if (TRY(drive.read(piece.offset, std::ssize(bytes))) != bytes)
      return internal("the drive did not keep what was written at byte {}", piece.offset);
  }
  return drive.zero(end, map.disk_bytes - end);
}

// At the end, so that the image's last partition can grow up to it.
Result<> add_seed(const Drive& drive, const std::string& seed) {
  const bool has_gpt = TRY(drive.read(512, 8)) == "EFI PART";
  const int64_t reach = has_gpt ? drive.seen.bytes : std::min(drive.seen.bytes, 2047 * kGiB);
  const int64_t start = (reach - kSeedBytes) / kMiB * kMiB - kMiB;
  const host::Arguments sfdisk{"sfdisk",           "--quiet",      "--no-reread",
                               "--no-tell-kernel", "--wipe=never", "--wipe-partitions=never"};
  const auto run = [&](const host::Arguments& more, const std::string& input) -> Result<> {
    host::Command command{.arguments = sfdisk, .input = input};
    command.arguments.insert(command.arguments.end(), more.begin(), more.end());
    command.arguments.push_back(drive.device);
    if (const auto done = host::run(command); !done)
      return invalid("its partition table cannot take one more, for cloud-init: {}",
                     done.error().detail);
    return {};
  };
  if (has_gpt) TRY(run({"--relocate", "gpt-bak-std"}, ""));
  TRY(run({"--append"}, fmt::format("start={}, size={}\n", start / 512, kSeedBytes / 512)));
  return drive.write(start, seed);
}

}  // namespace

Result<> install(const protocol::InstallerJob& job, std::span<const Drive> drives,
                 const FetchPiece& fetch, const Progress& progress) {
  const Drive drive = TRY(boot_drive(job, drives));
  if (!job.image) return internal("the job has no image");
  if (job.image->disk_bytes + kSeedBytes + 2 * kMiB > drive.seen.bytes)
    return invalid("its image needs {}, and the boot drive has {}",
                   describe_size(job.image->disk_bytes), describe_size(drive.seen.bytes));
  TRY(write_image(drive, *job.image, fetch, progress));
  return add_seed(drive, crypto::from_base64(job.seed).value_or(""));
}

}  // namespace sublet::installer

#include "connectors/disk_images.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "host/process.hpp"
#include "net/http_client.hpp"
#include "net/url.hpp"

namespace sublet::connectors {
namespace {

using protocol::ImageMap;

constexpr Duration kFetchTime = 2h;

template <class... Args>
std::unexpected<Error> bad_image(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::invalid, "image_refused", detail, std::forward<Args>(args)...);
}

uint64_t big_endian(std::string_view bytes, size_t at, size_t size) {
  uint64_t value = 0;
  for (const char byte : bytes.substr(at, size)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

Result<> download(const std::string& url, const FetchLimits& limits, const std::stop_token& stop,
                  const std::function<Result<>(std::string_view)>& take) {
  int64_t size = 0;
  return net::HttpClient(
             {.base_url = url, .timeout = kFetchTime, .may_connect = limits.may_connect})
      .download(
          [&](std::string_view bytes) -> Result<> {
            size += std::ssize(bytes);
            if (size <= limits.most_bytes) return take(bytes);
            return bad_image("it is over the limit of {}", describe_size(limits.most_bytes));
          },
          stop);
}

Result<std::string> expected_checksum(const ImageSource& source, FetchLimits limits,
                                      const std::stop_token& stop) {
  if (source.checksum) return *source.checksum;
  std::string list;
  limits.most_bytes = 4 * kMiB;
  TRY(about("its checksums",
            download(*source.checksum_url, limits, stop, [&](std::string_view bytes) {
              list += bytes;
              return Result<>();
            })));
  return checksum_in(list,
                     host::Path(TRY(net::Url::parse_http(source.url)).path).filename().native());
}

Result<std::string> run_tool(host::Arguments arguments, const std::stop_token& stop) {
  const std::string name = arguments.front();
  host::Outcome outcome = TRY(host::execute({.arguments = std::move(arguments)}, kFetchTime, stop));
  if (outcome.status == 0) return std::move(outcome.output);
  return internal("{}: {}", name, text::printable(text::trim(outcome.errors)));
}

Result<ImageMap> map_pieces(const host::Path& raw, const std::stop_token& stop) {
  const host::Descriptor file = TRY(host::open_file(raw, O_RDONLY));
  ImageMap map{.disk_bytes = lseek(file.get(), 0, SEEK_END)};
  for (int64_t at = 0; (at = lseek(file.get(), at, SEEK_DATA)) >= 0; at += ImageMap::kPieceBytes) {
    if (stop.stop_requested()) return internal("it was called off");
    at = lseek(file.get(), at / ImageMap::kPieceBytes * ImageMap::kPieceBytes, SEEK_SET);
    const std::string piece = TRY(host::read_from(file, ImageMap::kPieceBytes));
    if (piece.find_first_not_of('\0') != std::string::npos)
      map.pieces.push_back({at, crypto::sha256_hex(piece)});
  }
  return map;
}

Result<FetchedImage> fetch_into(const host::Path& folder, const ImageSource& source,
                                const FetchLimits& limits, const std::stop_token& stop) {
  const host::Path fetched = folder / "fetched", raw = folder / "disk.raw";
  const std::string expected = TRY(expected_checksum(source, limits, stop));
  const host::Descriptor file = TRY(host::open_file(fetched, O_WRONLY | O_CREAT | O_EXCL));
  TRY(download(source.url, limits, stop,
               [&](std::string_view bytes) { return host::write_to(file, bytes); }));
  const std::string sum = TRY(run_tool({expected.substr(0, 6) + "sum", "--zero", fetched}, stop));
  const std::string found = TRY(parse_checksum(sum.substr(0, sum.find(' '))));
  if (found != expected) return bad_image("its checksum is {}, and should be {}", found, expected);

  const std::string head = TRY(host::read_file(fetched, 512));
  const std::string format = TRY(format_of(head));
  if (format == "qcow2" && std::cmp_greater(big_endian(head, 24, 8), limits.most_bytes))
    return bad_image("its disk is over the limit of {}", describe_size(limits.most_bytes));
  if (!host::find_program("qemu-img")) return internal("the server lacks the package qemu-utils");
  if (!run_tool({"prlimit", "--as=2147483648", "qemu-img", "convert", "-f", format, "-O", "raw",
                 fetched, folder / "disk.new"},
                stop))
    return bad_image("qemu-img cannot read it as {}, or the server's disk is full", format);
  TRY(host::remove_tree(fetched));
  if (!TRY(host::read_file(folder / "disk.new", 512)).ends_with("\x55\xAA"))
    return bad_image("its disk has no partition table, so it cannot be booted");
  TRY(host::put_in_place(folder / "disk.new", raw));
  const ImageMap map = TRY(map_pieces(raw, stop));
  TRY(host::write_file(folder / "map.json", json::print(map)));
  return FetchedImage{found, map.disk_bytes,
                      std::min(std::ssize(map.pieces) * ImageMap::kPieceBytes, map.disk_bytes)};
}

}  // namespace

Result<std::string> parse_checksum(std::string_view given) {
  const std::string all = text::lower(text::trim(given)), digits = all.substr(all.find(':') + 1);
  std::string checksum = fmt::format("sha{}:{}", digits.size() * 4, digits);
  if ((text::is_hex(digits, 64) || text::is_hex(digits, 128)) && (all == digits || all == checksum))
    return checksum;
  return invalid("give a SHA-256 or a SHA-512, which is 64 or 128 hexadecimal digits");
}

Result<std::string> checksum_in(std::string_view list, std::string_view file_name) {
  const std::string plain = text::from_saved_file(list);
  for (const std::string_view line : text::split(plain, '\n')) {
    const auto words = text::words(line);
    if (words.size() == 4 && words[1] == fmt::format("({})", file_name))
      return parse_checksum(words[3]);
    if (words.size() == 2 && words[1].substr(words[1].find_last_of("*/") + 1) == file_name)
      return parse_checksum(words[0]);
  }
  return bad_image("the list of checksums does not name {}", text::printable(file_name));
}

Result<std::string> format_of(std::string_view head) {
  if (head.size() < 512) return bad_image("it is too short to be a disk");
  if (head.starts_with("QFI\xFB")) {
    constexpr uint64_t kExternalData = 1 << 2;
    if (big_endian(head, 8, 8) != 0)
      return bad_image("it names a backing file; flatten it with `qemu-img convert`");
    if (big_endian(head, 4, 4) > 2 && (big_endian(head, 72, 8) & kExternalData) != 0)
      return bad_image("it names a data file; flatten it with `qemu-img convert`");
    if (big_endian(head, 32, 4) != 0) return bad_image("it is encrypted");
    return "qcow2";
  }
  if (head.substr(510, 2) == "\x55\xAA") return "raw";
  return bad_image(
      "it is neither qcow2 nor a raw disk with a partition table; unpack or convert it first");
}

Result<FetchedImage> ImageStore::fetch(const ImageId& id, const ImageSource& source,
                                       const FetchLimits& limits,
                                       const std::stop_token& stop) const {
  TRY(remove(id));
  TRY(host::make_folder(folder_ / id.text()));
  Result<FetchedImage> fetched = fetch_into(folder_ / id.text(), source, limits, stop);
  if (!fetched) TRY(remove(id));
  return fetched;
}

Result<ImageMap> ImageStore::map_of(const ImageId& id) const {
  return host::read_json<ImageMap>(folder_ / id.text() / "map.json");
}

Result<std::string> ImageStore::piece_of(const ImageId& id, int64_t offset) const {
  const host::Descriptor file = TRY(host::open_file(folder_ / id.text() / "disk.raw", O_RDONLY));
  if (lseek(file.get(), offset, SEEK_SET) < 0) return invalid("offset: out of range");
  return host::read_from(file, ImageMap::kPieceBytes);
}

}  // namespace sublet::connectors

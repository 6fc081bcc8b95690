#include "protocol/image_name.hpp"

#include <algorithm>

#include "base/addresses.hpp"
#include "base/text.hpp"

namespace sublet::protocol {
namespace {

bool is_path_part(std::string_view part) {
  return text::is_word(part, "._-") && text::lower(part) == part &&
         text::is_word(part.substr(0, 1)) && text::is_word(part.substr(part.size() - 1));
}

bool is_digest(std::string_view digest) {
  return digest.starts_with("@sha256:") && text::is_hex(digest.substr(8), 64);
}

bool is_registry(std::string_view host) {
  // An endpoint may have white space around its port.
  if (!text::is_word(host, "-.:[]")) return false;
  return host.contains(':') ? Endpoint::parse(host).has_value() : check_host(host).has_value();
}

}  // namespace

Result<ImageName> ImageName::parse(std::string_view text) {
  std::string_view rest = text::trim(text);
  if (rest.starts_with("docker://")) rest.remove_prefix(9);
  ImageName name{.registry = "docker.io"};
  const std::string_view first = rest.substr(0, rest.find('/'));
  if (first != rest && (first.contains('.') || first.contains(':') || first == "localhost")) {
    name.registry = text::lower(first);
    rest.remove_prefix(first.size() + 1);
  }
  const std::string_view digest = rest.substr(std::min(rest.find('@'), rest.size()));
  rest.remove_suffix(digest.size());
  const std::string_view tag = rest.substr(std::min(rest.find(':'), rest.size()));
  rest.remove_suffix(tag.size());

  const bool official = name.registry == "docker.io" && !rest.contains('/');
  name.repository = fmt::format("{}{}", official ? "library/" : "", rest);
  name.version = !digest.empty() ? digest : !tag.empty() ? tag : ":latest";

  const bool good_tag = tag.empty() || (tag.size() <= 129 && text::is_word(tag.substr(1), "._-"));
  if (std::max(text.size(), name.text().size()) > 500 || !is_registry(name.registry) || !good_tag ||
      !(digest.empty() || is_digest(digest)) ||
      !std::ranges::all_of(text::split(rest, '/'), is_path_part)) {
    return invalid(
        "\"{}\" is not an image name; write it in lower case, like ubuntu:24.04 or "
        "ghcr.io/team/app:v1",
        text::printable(text));
  }
  return name;
}

}  // namespace sublet::protocol

#include "net/multipart.hpp"

#include "base/text.hpp"

namespace sublet::net {
namespace {

constexpr size_t kMostPartHead = 8192;
constexpr int kMostParts = 32;

// Of `kind; a=b; c="d"`. Browsers escape a quote as %22, so a backslash is only a character.
std::string parameter_of(std::string_view header, std::string_view wanted) {
  for (size_t at = header.find(';'); at != std::string_view::npos; at = header.find(';')) {
    header.remove_prefix(at + 1);
    const size_t equals = header.find('=');
    if (equals == std::string_view::npos) break;
    const bool is_wanted = text::lower(text::trim(header.substr(0, equals))) == wanted;
    header = text::trim(header.substr(equals + 1));
    const bool quoted = header.starts_with('"');
    header.remove_prefix(quoted ? 1 : 0);
    const std::string_view value = header.substr(0, header.find(quoted ? '"' : ';'));
    if (is_wanted) return std::string(quoted ? value : text::trim(value));
    header.remove_prefix(value.size());
  }
  return "";
}

}  // namespace

Result<FormReader> FormReader::for_type(std::string_view content_type) {
  const std::string boundary = parameter_of(content_type, "boundary");
  if (!text::lower(content_type).starts_with("multipart/form-data") || boundary.empty() ||
      boundary.size() > 200)
    return invalid("send the file as multipart/form-data, with a boundary");
  return FormReader("\r\n--" + boundary);
}

// Returns whether it has all come.
Result<bool> FormReader::read_part_head() {
  if (held_.starts_with("--")) {
    place_ = Place::after_last;
    return true;
  }
  const size_t end = held_.find("\r\n\r\n");
  if (std::min(end, held_.size()) > kMostPartHead || current_.part == kMostParts)
    return invalid("a form has at most {} parts, each with {} bytes of headers", kMostParts,
                   kMostPartHead);
  if (end == std::string::npos) return false;
  current_ = {current_.part + 1};
  for (const std::string_view line : text::split(std::string_view(held_).substr(0, end), '\n')) {
    if (!text::lower(line).starts_with("content-disposition:")) continue;
    current_.name = parameter_of(line, "name");
    current_.file_name = parameter_of(line, "filename");
  }
  if (current_.name.empty()) return invalid("a part of the form has no name");
  held_.erase(0, end + 4);
  place_ = Place::in_content;
  return true;
}

Result<std::vector<FormReader::Piece>> FormReader::read(std::string_view bytes) {
  std::vector<Piece> pieces;
  if (!is_done()) held_ += bytes;
  while (!is_done()) {
    if (place_ == Place::after_boundary) {
      if (!TRY(read_part_head())) break;
      continue;
    }
    const size_t found = held_.find(delimiter_);
    const bool ends = found != std::string::npos;
    const size_t sure = ends ? found : held_.size() - std::min(held_.size(), delimiter_.size());
    if (current_.part > 0 && (ends || sure > 0))
      pieces.emplace_back(current_).bytes = held_.substr(0, sure);
    held_.erase(0, ends ? sure + delimiter_.size() : sure);
    if (!ends) break;
    place_ = Place::after_boundary;
  }
  return pieces;
}

}  // namespace sublet::net

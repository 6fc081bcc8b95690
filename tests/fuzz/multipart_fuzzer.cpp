// Uploaded forms. An input's first line is the content type, and the rest is the body.
#include "fuzz/fuzzer.hpp"
#include "fuzz/inputs.hpp"
#include "net/multipart.hpp"

namespace sublet::fuzz {
namespace {

using FormPart = net::FormReader::Piece;

// Empty unless the form is whole.
std::optional<std::vector<FormPart>> parts_in(net::FormReader reader, const Pieces& pieces) {
  std::vector<FormPart> parts;
  for (const std::string_view bytes : pieces) {
    const auto read = reader.read(bytes);
    if (!read) return std::nullopt;
    for (const FormPart& piece : *read) {
      if (piece.part == std::ssize(parts) + 1)
        parts.push_back({piece.part, piece.name, piece.file_name});
      expect(piece.part == std::ssize(parts) && piece.part > 0, "parts come in their order");
      expect(piece.part <= 32 && !piece.name.empty(), "parts are few, and have names");
      parts.back().bytes += piece.bytes;
    }
  }
  return reader.is_done() ? std::optional(parts) : std::nullopt;
}

std::string form_text(const std::optional<std::vector<FormPart>>& parts) {
  if (!parts) return "refused";
  std::string all;
  for (const FormPart& part : *parts)
    all += fmt::format("{} {} {}\n{}\n", part.name, part.file_name, part.bytes.size(), part.bytes);
  return all;
}

void check_upload(std::string_view file) {
  if (file.contains("\r\n--edge")) return;
  const std::string body = fmt::format(
      "--edge\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n{}\r\n--edge--\r\n", file);
  const auto parts =
      parts_in(*net::FormReader::for_type("multipart/form-data; boundary=edge"), in_pieces(body));
  expect(parts && parts->size() == 1 && parts->front().bytes == file, "any file arrives unchanged");
}

const Fuzzer kMultipart("multipart", 4000, [](std::string_view input) {
  check_upload(input);
  const size_t end = std::min(input.find('\n'), input.size());
  const auto reader = net::FormReader::for_type(input.substr(0, end));
  if (!reader) return expect_fit_to_show(reader.error());
  const std::string body = stretched(input.substr(std::min(end + 1, input.size())));
  expect_same(form_text(parts_in(*reader, {body})), form_text(parts_in(*reader, in_pieces(body))),
              "pieces read as the whole does");
});

}  // namespace
}  // namespace sublet::fuzz

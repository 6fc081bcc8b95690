#include "agent/pods/output.hpp"

#include <fcntl.h>

#include "agent/pods/container.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

// Even if every byte needs escaping in JSON, a piece stays under the limit on a request.
constexpr size_t kPieceBytes = 128 * kKiB;

struct Cursor {
  std::string file;      // Its first bytes, a time. Podman starts a new file when one is full.
  int64_t position = 0;  // In that file.
  int64_t offset = 0;    // In the text that the server has.
};
SUBLET_RECORD(Cursor, file, position, offset)

}  // namespace

// A record is "TIME STREAM F TEXT", or P in place of F if the line goes on.
std::pair<std::string, size_t> decode_output(std::string_view records) {
  std::string text;
  size_t used = 0;
  for (size_t end = 0; (end = records.find('\n', used)) != std::string_view::npos; used = end + 1) {
    const std::string_view record = records.substr(used, end - used);
    const size_t space = record.find(' ', record.find(' ') + 1);
    if (space == std::string_view::npos || record.size() < space + 3) continue;
    text += record.substr(space + 3);
    if (record[space + 1] == 'F') text += '\n';
  }
  return {text::to_valid_utf8(text), used};
}

Result<bool> OutputSender::send_some(const LeaseId& lease, const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  const auto file = host::open_file(output_file(layout_, lease), O_RDONLY);
  if (!file) return false;
  const host::Path cursor_file = layout_.kept(lease) / "output.json";
  Cursor cursor = host::read_json<Cursor>(cursor_file).value_or(Cursor());
  if (std::string name = crypto::to_hex(TRY(host::read_from(*file, 32))); name != cursor.file) {
    cursor = {std::move(name), 0, cursor.offset};
  }
  lseek(file->get(), cursor.position, SEEK_SET);
  const std::string records = TRY(host::read_from(*file, kPieceBytes));
  auto [text, used] = decode_output(records);
  // A power cut can leave a long run with no line end in it.
  if (used == 0 && records.size() == kPieceBytes) used = kPieceBytes;
  if (used == 0) return false;
  const protocol::PodOutput piece{lease, cursor.offset, std::move(text)};
  TRY(client_.send<protocol::Nothing>("POST", "/agent/v1/output", piece, stop));
  cursor.position += static_cast<int64_t>(used);
  cursor.offset += std::ssize(piece.text);
  TRY(host::write_file(cursor_file, json::print(cursor), {.durable = false}));
  return true;
}

}  // namespace sublet::agent

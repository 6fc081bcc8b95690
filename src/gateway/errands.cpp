#include "gateway/errands.hpp"

#include "base/json.hpp"

namespace sublet::gateway {
namespace {

using protocol::Permission;

// What follows /openai/v1/ and the collection's name.
Result<std::vector<std::string>> path_within(const net::Request& request) {
  const std::vector<std::string> path = TRY(net::parse_target(request.target)).path;
  return std::vector(path.begin() + 4, path.end());
}

}  // namespace

Result<std::string> describe_models(Hall& hall, const net::Request& request) {
  const Identity who = TRY(hall.identify(request, Permission::read_account));
  const std::string wanted = text::join(TRY(path_within(request)), "/");
  std::vector<std::string> entries;
  for (const protocol::Model& model : TRY(hall.database.read(
           [&](Tx& tx) { return control::inference::models_open_to(tx, who.tenant); }))) {
    entries.push_back(fmt::format(
        R"({{"id":{},"object":"model","created":{},"owned_by":{},"max_model_len":{}}})",
        json::quote(model.name), control::inference::unix_seconds(model.created_at),
        json::quote(model.project ? model.org->text() : "system"), model.context_tokens));
    if (model.name == wanted) return entries.back();
  }
  if (wanted.empty())
    return fmt::format(R"({{"object":"list","data":[{}]}})", text::join(entries, ","));
  return fail(ErrorKind::not_found, "model_not_found", "there is no model \"{}\"",
              text::printable(wanted));
}

Result<std::shared_ptr<Upload>> Upload::begin(Hall& hall, const net::Request& request) {
  const Identity who = TRY(hall.identify(request, Permission::run_leases));
  TRY(hall.database.read([&](Tx& tx) -> Result<> {
    return control::identity::check_standing(
        TRY(control::identity::organisation(tx, who.tenant.org.text())));
  }));
  return std::make_shared<Upload>(
      hall, TRY(net::FormReader::for_type(request.header("content-type"))), who);
}

Result<std::optional<std::string>> Upload::take(std::string_view bytes, bool is_last) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_) return std::nullopt;
  for (const net::FormReader::Piece& piece : TRY(form_.read(bytes))) {
    if (piece.name != "file") {
      if (fields_[piece.name].append(piece.bytes).size() > 1000)
        return invalid("{}: it is over 1000 bytes", text::printable(piece.name));
      continue;
    }
    if (file_part_ != 0 && file_part_ != piece.part) return invalid("file: send one at a time");
    file_part_ = piece.part;
    file_name_ = text::printable(piece.file_name);
    bytes_ += std::ssize(piece.bytes);
    if (bytes_ > control::inference::kMostFileBytes)
      return invalid("file: it is over {}; split it",
                     describe_size(control::inference::kMostFileBytes));
    TRY(writer_.add(piece.bytes));
  }
  if (!is_last) return std::nullopt;
  return TRY(finish());
}

Result<std::string> Upload::finish() {
  if (!form_.is_done()) return invalid("the form ends before its last boundary");
  if (fields_["purpose"] != "batch") return invalid("purpose: only `batch` files are taken");
  if (writer_.is_empty())
    return invalid("file: {}", file_part_ == 0 ? "this field is required" : "it is empty");
  Duration life = control::inference::kLongestFileLife;
  if (const auto seconds = fields_.find("expires_after[seconds]"); seconds != fields_.end()) {
    life =
        TRY(about("expires_after",
                  control::inference::life_from({fields_["expires_after[anchor]"],
                                                 text::to_integer(seconds->second).value_or(0)})));
  }
  TRY(writer_.flush());
  const auto file =
      TRY(hall_.database.write([&](Tx& tx) { return writer_.finish(tx, file_name_, life); }));
  has_ended_ = true;
  return json::print(file.view());
}

void Upload::end(std::shared_ptr<Upload> upload) {
  net::Loop& loop = upload->hall_.loop;
  loop.offload(
      [upload = std::move(upload)] {
        const std::scoped_lock lock(upload->mutex_);
        if (!std::exchange(upload->has_ended_, true)) upload->writer_.abandon();
      },
      [] {});
}

Result<Download> begin_download(Hall& hall, const net::Request& request) {
  const Identity who = TRY(hall.identify(request, Permission::read_leases));
  const std::string id = TRY(path_within(request)).front();
  const auto file = TRY(
      hall.database.read([&](Tx& tx) { return control::inference::file_of(tx, who.tenant, id); }));
  return Download{file.id, file.bytes, file.parts};
}

Result<std::string> read_next_part(Hall& hall, const Download& download) {
  return hall.database.read([&](Tx& tx) {
    return control::inference::read_part(tx, hall.context.sealer, download.file,
                                         download.next_part);
  });
}

}  // namespace sublet::gateway

#include "connectors/kubernetes/protobuf.hpp"

#include <protozero/pbf_reader.hpp>

namespace sublet::connectors::kube {

Result<Fields> Fields::read(std::string_view message) {
  Fields fields;
  try {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
      const uint32_t field = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        const protozero::data_view piece = reader.get_view();
        fields.pieces_[field].emplace_back(piece.data(), piece.size());
      } else if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        fields.numbers_[field] = reader.get_uint64();
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception& error) {
    return invalid("a protobuf message is malformed: {}", error.what());
  }
  return fields;
}

std::vector<std::string_view> Fields::all(uint32_t field) const {
  return pieces_.contains(field) ? pieces_.at(field) : std::vector<std::string_view>();
}

std::vector<std::string> Fields::texts(uint32_t field) const {
  const std::vector<std::string_view> pieces = all(field);
  return {pieces.begin(), pieces.end()};
}

std::string Fields::text(uint32_t field) const {
  return pieces_.contains(field) ? std::string(pieces_.at(field).back()) : "";
}

Result<std::vector<Fields>> Fields::messages(uint32_t field) const {
  std::vector<Fields> parsed;
  for (const std::string_view piece : all(field)) parsed.push_back(TRY(read(piece)));
  return parsed;
}

}  // namespace sublet::connectors::kube

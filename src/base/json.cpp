#include "base/json.hpp"

#include <boost/json/src.hpp>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace sublet::json {
namespace {

using Kind = Shape::Kind;
using Value = boost::json::value;

// A document's values lie here and go all at once. Most need no more than its first block.
struct Arena {
  std::array<unsigned char, 8192> first_block;
  boost::json::monotonic_resource memory{first_block.data(), first_block.size()};
};

Result<Value> parse_document(std::string_view text, Arena& arena) {
  boost::json::parse_options options;
  options.max_depth = kMostNesting;
  std::array<unsigned char, 4096> workspace;
  boost::json::parser parser({}, options, workspace.data(), workspace.size());
  parser.reset(&arena.memory);
  boost::json::error_code error;
  const size_t used = parser.write(text.begin(), text.size(), error);
  if (error == boost::json::error::too_deep) {
    return fail(ErrorKind::invalid, "malformed_json", "the JSON is nested more than {} deep",
                kMostNesting);
  }
  if (error) {
    return fail(ErrorKind::invalid, "malformed_json", "the JSON is malformed near byte {}: {}",
                used, error.message());
  }
  return parser.release();
}

std::string number_text(const Value& value) {
  if (value.is_int64()) return std::to_string(value.get_int64());
  if (!value.is_double()) return boost::json::serialize(value);
  // Boost reads 1e999 as infinity and 0e999 as NaN, and JSON has no word for either.
  const double number = value.get_double();
  if (std::isinf(number)) return number > 0 ? "1e999" : "-1e999";
  return std::isnan(number) ? "0" : fmt::format("{}", number);
}

void write_string(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  if (std::ranges::all_of(text,
                          [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    out.append(text).push_back('"');
    return;
  }
  for (size_t piece = 0; const std::string_view run : text::split(text, '\0')) {
    if (piece++ > 0) out += "\\u0000";
    for (const char c : text::to_valid_utf8(run)) {
      if (const size_t at = kEscaped.find(c); at != std::string_view::npos) {
        out += {'\\', kLetters[at]};
      } else if (static_cast<unsigned char>(c) < 0x20) {
        out += fmt::format("\\u{:04x}", static_cast<int>(c));
      } else {
        out += c;
      }
    }
  }
  out += '"';
}

void write_canonical(std::string& out, const Value& value) {
  if (value.is_string()) return write_string(out, value.get_string());
  if (!value.is_structured()) {
    out += number_text(value);
    return;
  }
  out += value.is_array() ? '[' : '{';
  const size_t start = out.size();
  if (value.is_array()) {
    for (const Value& element : value.get_array()) {
      if (out.size() > start) out += ',';
      write_canonical(out, element);
    }
  } else {
    std::vector<std::pair<std::string_view, const Value*>> sorted;
    sorted.reserve(value.get_object().size());
    for (const auto& member : value.get_object())
      sorted.emplace_back(member.key(), &member.value());
    std::ranges::sort(sorted);
    for (const auto& [key, member] : sorted) {
      if (out.size() > start) out += ',';
      write_string(out, key);
      out += ':';
      write_canonical(out, *member);
    }
  }
  out += value.is_array() ? ']' : '}';
}

std::string canonical_text(const Value& value) {
  std::string out;
  write_canonical(out, value);
  return out;
}

std::string_view describe(const Value& value) {
  if (value.is_number()) return "a number";
  if (value.is_string()) return "a string";
  if (value.is_bool()) return "true or false";
  if (value.is_array()) return "a list";
  return value.is_object() ? "an object" : "null";
}

std::string_view describe(Kind kind) {
  if (kind == Kind::integer || kind == Kind::number) return "a number";
  if (kind == Kind::text || kind == Kind::time) return "a string";
  if (kind == Kind::boolean) return "true or false";
  return kind == Kind::list ? "a list" : "an object";
}

// Where a value is in its document. It is spelled out only for an error.
struct Path {
  std::string text() const {
    if (parent == nullptr) return "";
    const std::string above = parent->text();
    if (index) return fmt::format("{}[{}]", above, *index);
    return above.empty() ? text::printable(key) : above + "." + text::printable(key);
  }

  const Path* parent = nullptr;
  std::string_view key;
  std::optional<size_t> index;
};

Result<> read_value(const Value& value, const Shape& shape, void* out, const Path& path,
                    Reading reading);

Result<> read_record(const boost::json::object& object, const Shape& shape, void* out,
                     const Path& path, Reading reading) {
  if (reading == Reading::request || reading == Reading::settings) {
    for (const auto& member : object) {
      const std::string_view key = member.key();
      if (std::ranges::find(shape.fields, key, &Shape::Field::name) != shape.fields.end()) continue;
      std::vector<std::string> known;
      known.reserve(shape.fields.size());
      for (const Shape::Field& field : shape.fields) known.emplace_back(field.name);
      return fail(ErrorKind::invalid, "unknown_field", "{}: there is no such field; {}",
                  Path{&path, key}.text(),
                  known.empty() ? "none is taken here" : "use " + text::join(known, ", "));
    }
  }
  const bool all_optional = reading == Reading::settings || reading == Reading::foreign;
  for (const Shape::Field& field : shape.fields) {
    const Value* value = object.if_contains(field.name);
    const bool optional = all_optional || field.shape->has_default();
    if (optional && (value == nullptr || value->is_null())) continue;
    if (value == nullptr) {
      return fail(ErrorKind::invalid, "missing_field", "{}: this field is required",
                  Path{&path, field.name}.text());
    }
    TRY(read_value(*value, *field.shape, field.locate(out), {&path, field.name}, reading));
  }
  return {};
}

Result<> read_value(const Value& value, const Shape& shape, void* out, const Path& path,
                    Reading reading) {
  if (shape.kind == Kind::raw) return shape.from_text(out, canonical_text(value));
  if (shape.kind == Kind::optional) {
    if (value.is_null()) return {};
    return read_value(value, *shape.element, shape.add(out, {}), path, reading);
  }
  if (describe(value) != describe(shape.kind)) {
    return fail(ErrorKind::invalid, "wrong_type", "{}: expected {}, but found {}",
                path.parent == nullptr ? "the document" : path.text(), describe(shape.kind),
                describe(value));
  }
  if (reading == Reading::foreign && value.is_string() &&
      std::string_view(value.get_string()).contains('\0')) {
    std::string text(value.get_string());
    std::ranges::replace(text, '\0', ' ');
    return read_value(Value(text), shape, out, path, reading);
  }
  if (shape.is_scalar()) {
    const Result<> read = value.is_string() ? shape.from_text(out, value.get_string())
                                            : shape.from_text(out, number_text(value));
    return read ? read : about(path.text(), read);
  }
  if (shape.kind == Kind::record) return read_record(value.get_object(), shape, out, path, reading);
  shape.clear(out);
  if (shape.kind == Kind::list) {
    for (size_t index = 0; const Value& element : value.get_array()) {
      TRY(read_value(element, *shape.element, shape.add(out, {}), {&path, {}, index++}, reading));
    }
    return {};
  }
  for (const auto& member : value.get_object()) {
    TRY(read_value(member.value(), *shape.element, shape.add(out, member.key()),
                   {&path, member.key()}, reading));
  }
  return {};
}

void write_value(std::string& out, const Shape& shape, const void* value, Writing writing) {
  if (shape.is_scalar()) {
    if (shape.kind == Kind::text || shape.kind == Kind::time)
      return write_string(out, shape.to_text(value));
    out += shape.to_text(value);
    return;
  }
  const size_t start = out.size();
  if (shape.kind == Kind::optional) {
    shape.each(value,
               [&](auto, const void* held) { write_value(out, *shape.element, held, writing); });
    if (out.size() == start) out += "null";
    return;
  }
  const auto write_member = [&](std::string_view key, const Shape& member, const void* held) {
    const size_t before = out.size();
    if (before > start + 1) out += ',';
    if (shape.kind == Kind::record) {
      out.append(1, '"').append(key).append("\":");  // A field's name needs no escaping.
    } else if (shape.kind == Kind::map) {
      write_string(out, key);
      out += ':';
    }
    const size_t at = out.size();
    write_value(out, member, held, writing);
    const std::string_view written = std::string_view(out).substr(at);
    if (shape.kind == Kind::record &&
        (writing == Writing::skip_empty ? written == "null" || written == "[]" || written == "{}"
                                        : writing == Writing::skip_null && written == "null")) {
      out.resize(before);
    }
  };
  out += shape.kind == Kind::list ? '[' : '{';
  if (shape.kind == Kind::record && writing != Writing::canonical) {
    for (const Shape::Field& field : shape.fields)
      write_member(field.name, *field.shape, field.in(value));
  } else if (shape.kind == Kind::record) {
    std::vector<const Shape::Field*> fields;
    fields.reserve(shape.fields.size());
    for (const Shape::Field& field : shape.fields) fields.push_back(&field);
    std::ranges::sort(fields, {}, &Shape::Field::name);
    for (const auto* field : fields) write_member(field->name, *field->shape, field->in(value));
  } else {
    shape.each(value, [&](auto key, const void* held) { write_member(key, *shape.element, held); });
  }
  out += shape.kind == Kind::list ? ']' : '}';
}

}  // namespace

Result<> read(std::string_view text, const Shape& shape, void* value, Reading reading) {
  Arena arena;
  return read_value(TRY(parse_document(text, arena)), shape, value, {}, reading);
}

std::string write(const Shape& shape, const void* value, Writing writing) {
  std::string out;
  write_value(out, shape, value, writing);
  return out;
}

std::string quote(std::string_view text) {
  std::string out;
  write_string(out, text);
  return out;
}

Result<RawJson> canonical(std::string_view text) {
  Arena arena;
  return RawJson{canonical_text(TRY(parse_document(text, arena)))};
}

std::string indent(std::string_view compact) {
  std::string out;
  size_t depth = 0;
  const auto new_line = [&] { out += '\n' + std::string(2 * depth, ' '); };
  for (size_t i = 0; i < compact.size(); ++i) {
    const char c = compact[i];
    if (c == '"') {
      const size_t start = i++;
      while (i < compact.size() && compact[i] != '"') i += compact[i] == '\\' ? 2 : 1;
      out += compact.substr(start, i - start + 1);
    } else if (const auto pair = compact.substr(i, 2); pair == "{}" || pair == "[]") {
      out += pair;
      ++i;
    } else if ((c == '}' || c == ']') && depth > 0) {
      --depth;
      new_line();
      out += c;
    } else {
      out += c;
      if (c == '{' || c == '[') ++depth;
      if (c == '{' || c == '[' || c == ',') new_line();
      if (c == ':') out += ' ';
    }
  }
  return out;
}

}  // namespace sublet::json

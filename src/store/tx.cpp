#include "store/tx.hpp"

#include <algorithm>
#include <mutex>

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::store {
namespace {

using Kind = Shape::Kind;

Result<> from_value(const Value& value, const Shape& shape, void* out) {
  if (shape.kind == Kind::optional) {
    if (std::holds_alternative<std::monostate>(value)) return {};
    return from_value(value, *shape.element, shape.add(out, {}));
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return shape.is_scalar() ? shape.from_text(out, *text)
                             : json::read(*text, shape, out, json::Reading::tolerant);
  }
  const auto* number = std::get_if<int64_t>(&value);
  if (number == nullptr) return invalid("it is null");
  if (shape.kind == Kind::time) {
    *static_cast<Time*>(out) = Time(Duration(*number));
  } else if (shape.kind == Kind::boolean) {
    *static_cast<bool*>(out) = *number != 0;
  } else if (shape.kind == Kind::number) {
    *static_cast<Eighths*>(out) = Eighths{*number};
  } else {
    return shape.is_scalar() ? shape.from_text(out, std::to_string(*number))
                             : invalid("it is a number");
  }
  return {};
}

Result<> from_row(const Row& row, const Shape& shape, void* out) {
  if (shape.kind != Kind::record) return from_value(row.front(), shape, out);
  require(row.size() == shape.fields.size(), "a column for each field");
  for (size_t index = 0; const Shape::Field& field : shape.fields) {
    TRY(about(field.name, from_value(row[index++], *field.shape, field.locate(out))));
  }
  return {};
}

// `suffix` is a literal. Each list is spelled out once.
const std::string& each_column(std::span<const Shape::Field> fields, const char* suffix) {
  static std::mutex mutex;
  static std::map<std::tuple<const void*, size_t, const void*>, std::string> lists;
  const std::scoped_lock lock(mutex);
  std::string& list = lists[{fields.data(), fields.size(), suffix}];
  if (!list.empty()) return list;
  for (const Shape::Field& field : fields) {
    list.append(list.empty() ? "\"" : ", \"").append(field.name).append("\"").append(suffix);
  }
  return list;
}

Row values_of(const Shape& shape, const void* record) {
  Row values;
  values.reserve(shape.fields.size());
  for (const Shape::Field& field : shape.fields) {
    values.push_back(to_value(*field.shape, field.in(record)));
  }
  return values;
}

}  // namespace

Value to_value(const Shape& shape, const void* value) {
  switch (shape.kind) {
    case Kind::optional: {
      Value held;
      shape.each(value,
                 [&](auto, const void* element) { held = to_value(*shape.element, element); });
      return held;
    }
    case Kind::boolean:
      return int64_t{*static_cast<const bool*>(value) ? 1 : 0};
    case Kind::time:
      return static_cast<const Time*>(value)->time_since_epoch().count();
    case Kind::number:
      return static_cast<const Eighths*>(value)->count;
    case Kind::integer:
      return *text::to_integer(shape.to_text(value));
    default:
      return shape.is_scalar() ? shape.to_text(value)
                               : json::write(shape, value, json::Writing::everything);
  }
}

Result<> Tx::lock(std::string_view table, const std::string& id) {
  if (connection_.dialect() == Dialect::sqlite) return {};
  // Weaker than FOR UPDATE, so that it does not wait for rows that merely refer to this one.
  TRY(execute(fmt::format("SELECT 1 FROM {} WHERE id = ? FOR NO KEY UPDATE", table), id));
  return {};
}

Result<> Tx::pin(std::string_view table, const std::string& id) {
  if (connection_.dialect() == Dialect::postgres)
    TRY(execute(fmt::format("SELECT 1 FROM {} WHERE id = ? FOR KEY SHARE", table), id));
  return {};
}

Result<> Tx::lock_placement() {
  if (connection_.dialect() == Dialect::postgres)
    TRY(execute("SELECT pg_advisory_xact_lock(8471)"));
  return {};
}

std::string Tx::select_from(std::string_view table, const Shape& shape, std::string_view clauses) {
  return fmt::format("SELECT {} FROM {} {}", each_column(shape.fields, ""), table, clauses);
}

Result<> Tx::fill(const std::string& sql, const Row& parameters, const Shape& list, void* out) {
  const Answer answer = TRY(connection_.query(sql, parameters));
  for (const Row& row : answer.rows) {
    if (const Result<> read = from_row(row, *list.element, list.add(out, {})); !read) {
      return internal("a stored {} cannot be read: {}", list.element->name, read.error().detail);
    }
  }
  return {};
}

Result<> Tx::insert(std::string_view table, const Shape& shape, const void* record) {
  std::string marks = "?";
  for (size_t more = 1; more < shape.fields.size(); ++more) marks += ", ?";
  TRY(connection_.query(
      fmt::format("INSERT INTO {} ({}) VALUES ({})", table, each_column(shape.fields, ""), marks),
      values_of(shape, record)));
  return {};
}

Result<> Tx::update(std::string_view table, const Shape& shape, const void* record) {
  const std::span fields(shape.fields);
  Row values = values_of(shape, record);
  std::ranges::rotate(values, values.begin() + 1);
  const Answer answer = TRY(connection_.query(
      fmt::format("UPDATE {} SET {} WHERE {}", table, each_column(fields.subspan(1), " = ?"),
                  each_column(fields.first(1), " = ?")),
      values));
  if (answer.changed != 1) return internal("a row of {} is gone", table);
  return {};
}

}  // namespace sublet::store

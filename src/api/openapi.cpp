#include "api/openapi.hpp"

#include "base/text.hpp"
#include "base/version.hpp"

namespace sublet::api {
namespace {

using Kind = Shape::Kind;
using Object = std::map<std::string, RawJson>;
using List = std::vector<RawJson>;

template <class T>
RawJson of(const T& value) {
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return {json::quote(value)};
  } else {
    return {json::print(value)};
  }
}

RawJson object(const Object& members) { return of(members); }

class Schemas {
 public:
  RawJson schema(const Shape& shape, std::string_view note = {}) {
    Object described = describe(shape);
    if (!note.empty()) described["description"] = of(note);
    return of(described);
  }

  RawJson content(const Shape* shape, const std::string& type = "application/json") {
    if (shape == nullptr) return content(&shape_of<std::string>(), "text/plain");
    return object({{type, object({{"schema", schema(*shape)}})}});
  }

  const Object& records() const { return records_; }

 private:
  Object describe(const Shape& shape) {
    switch (shape.kind) {
      case Kind::boolean:
        return {{"type", of("boolean")}};
      case Kind::integer:
        return {{"type", of("integer")}};
      case Kind::number:
        return {{"type", of("number")}};
      case Kind::text:
      case Kind::time:
        return describe_text(shape);
      case Kind::optional:
        return {{"anyOf", of(List{schema(*shape.element), object({{"type", of("null")}})})}};
      case Kind::list:
        return {{"type", of("array")}, {"items", schema(*shape.element)}};
      case Kind::map:
        return {{"type", of("object")}, {"additionalProperties", schema(*shape.element)}};
      case Kind::record:
        define(shape);
        return {{"$ref", of(fmt::format("#/components/schemas/{}", shape.name))}};
      case Kind::raw:
        break;
    }
    return {{"type", of("object")}};
  }

  static Object describe_text(const Shape& shape) {
    Object described{{"type", of("string")}};
    if (!shape.name.empty()) described["format"] = of(shape.name);
    if (!shape.choices.empty()) {
      described["enum"] = of(std::vector<std::string>(shape.choices.begin(), shape.choices.end()));
    }
    return described;
  }

  void define(const Shape& record) {
    Object properties;
    std::vector<std::string> required;
    for (const Shape::Field& field : record.fields) {
      properties[std::string(field.name)] = schema(*field.shape, field.note);
      if (!field.shape->has_default()) required.emplace_back(field.name);
    }
    const RawJson definition = object(
        {{"type", of("object")}, {"properties", of(properties)}, {"required", of(required)}});
    const auto [entry, is_new] = records_.try_emplace(std::string(record.name), definition);
    require(is_new || entry->second.text == definition.text, "one record for each name");
  }

  Object records_;
};

List parameters_of(const Route& route, Schemas& schemas) {
  List parameters;
  const auto add = [&](std::string_view name, std::string_view place, const Shape& shape,
                       std::string_view note) {
    Object parameter{
        {"name", of(name)},
        {"in", of(place)},
        {"required", of(place == "path")},
        {"schema", schemas.schema(shape.kind == Kind::optional ? *shape.element : shape)}};
    if (!note.empty()) parameter["description"] = of(note);
    parameters.push_back(of(parameter));
  };
  for (const std::string_view part : text::split(route.path, '/')) {
    if (part.starts_with('{'))
      add(part.substr(1, part.size() - 2), "path", shape_of<std::string>(), "");
  }
  if (!route.takes_body()) {
    for (const Shape::Field& field : route.input->fields)
      add(field.name, "query", *field.shape, field.note);
  }
  if (route.method == "POST") {
    add("Idempotency-Key", "header", shape_of<std::string>(),
        "For 24 hours, a repeat of a request that succeeded gets the first reply and does "
        "nothing.");
  }
  return parameters;
}

RawJson operation(const Route& route, Schemas& schemas) {
  const RawJson success = object({{"description", of(net::reason_phrase(route.about.status))},
                                  {"content", schemas.content(route.output)}});
  const RawJson problem = object(
      {{"description", of("A problem")},
       {"content", schemas.content(&shape_of<protocol::Problem>(), "application/problem+json")}});
  List security;
  if (route.about.needs != Needs::nothing) security.push_back(object({{"key", of(List())}}));
  if (route.about.needs == Needs::operator_key_or_loopback) security.push_back(object({}));
  Object described{
      {"operationId", of(route.about.name)},
      {"summary", of(route.about.summary)},
      {"parameters", of(parameters_of(route, schemas))},
      {"security", of(security)},
      {"responses", object({{std::to_string(route.about.status), success}, {"default", problem}})}};
  if (route.about.needs == Needs::organisation_key) {
    described["description"] = of("Needs a key that is not confined to a project.");
  }
  if (route.takes_body() && !route.input->fields.empty()) {
    described["requestBody"] =
        object({{"required", of(true)}, {"content", schemas.content(route.input)}});
  }
  return of(described);
}

}  // namespace

RawJson openapi_document(Listener listener, const Routes& routes) {
  Schemas schemas;
  std::map<std::string, Object> paths;
  for (const Route& route : routes.all()) {
    paths[std::string(route.path)][text::lower(route.method)] = operation(route, schemas);
  }
  const RawJson key = object({{"type", of("http")}, {"scheme", of("bearer")}});
  return object({{"openapi", of("3.1.0")},
                 {"info", object({{"title", of(fmt::format("Sublet {} API", name_of(listener)))},
                                  {"version", of(version())}})},
                 {"paths", of(paths)},
                 {"components", object({{"schemas", of(schemas.records())},
                                        {"securitySchemes", object({{"key", key}})}})}});
}

}  // namespace sublet::api

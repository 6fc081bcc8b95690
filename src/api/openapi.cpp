#include "api/openapi.hpp"

#include "base/text.hpp"
#include "base/version.hpp"
#include "protocol/openai.hpp"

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

  RawJson content(const Shape* shape, std::string_view type) {
    return object(
        {{std::string(type.substr(0, type.find(';'))),
          object({{"schema", schema(shape == nullptr ? shape_of<std::string>() : *shape)}})}});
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
  if (route.method == "POST" && route.in_transaction) {
    add("Idempotency-Key", "header", shape_of<std::string>(),
        "For 24 hours, a repeat of a request that succeeded gets the first reply and does "
        "nothing.");
  }
  return parameters;
}

List security_of(const Requirement& needs) {
  if (needs == Requirement(Needs::nothing)) return {};
  List ways{object({{"session", of(List())}})};
  if (needs != Requirement(Needs::person)) ways.push_back(object({{"key", of(List())}}));
  if (needs == Requirement(Needs::anybody) || needs == Requirement(Needs::staff_or_loopback))
    ways.push_back(object({}));
  return ways;
}

RawJson operation(const Route& route, Schemas& schemas) {
  Object success{{"description", of(net::reason_phrase(route.about.status))}};
  if (route.about.status / 100 == 2)
    success["content"] = schemas.content(route.output, route.about.media_type);
  const RawJson problem =
      object({{"description", of("A problem")},
              {"content",
               route.path.starts_with(protocol::kOpenAiRoot)
                   ? schemas.content(&shape_of<protocol::OpenAiProblem>(), "application/json")
                   : schemas.content(&shape_of<protocol::Problem>(), "application/problem+json")}});
  Object described{{"operationId", of(route.about.name)},
                   {"summary", of(route.about.summary)},
                   {"parameters", of(parameters_of(route, schemas))},
                   {"security", of(security_of(route.about.needs))},
                   {"responses", object({{std::to_string(route.about.status), of(success)},
                                         {"default", problem}})}};
  if (const auto* permission = std::get_if<protocol::Permission>(&route.about.needs))
    described["description"] = of(fmt::format("Needs the permission `{}`.", name_of(*permission)));
  if (route.takes_body() && !route.input->fields.empty()) {
    described["requestBody"] = object(
        {{"required", of(true)}, {"content", schemas.content(route.input, "application/json")}});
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
  const RawJson session =
      object({{"type", of("apiKey")},
              {"in", of("cookie")},
              {"name", of(routes.for_staff() ? "sublet_staff_session" : "sublet_session")},
              {"description", of("The console's. Over HTTPS its name starts with `__Host-`. A "
                                 "change also needs `X-CSRF-Token`.")}});
  return object({{"openapi", of("3.1.0")},
                 {"info", object({{"title", of(fmt::format("Sublet {} API", name_of(listener)))},
                                  {"version", of(version())}})},
                 {"paths", of(paths)},
                 {"components",
                  object({{"schemas", of(schemas.records())},
                          {"securitySchemes", object({{"key", key}, {"session", session}})}})}});
}

}  // namespace sublet::api

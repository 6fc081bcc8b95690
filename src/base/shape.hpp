// Run-time field tables. One struct declaration drives JSON, OpenAPI, TOML and SQL rows, and the
// code that walks the tables is compiled once.
#pragma once

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/quantities.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

// Follows a struct, and lists up to 80 members that are read and written. Boost.Describe stops
// at 52.
#define SUBLET_RECORD(Type, ...)                                         \
  template <class List, class Self = Type>                               \
  auto record_members(const Type*, List list) {                          \
    return list(__VA_OPT__(SUBLET_RESCAN(SUBLET_MEMBERS(__VA_ARGS__)))); \
  }                                                                      \
  [[maybe_unused]] constexpr std::string_view record_name(const Type*) { return #Type; }

// Each scan by the preprocessor expands one more member.
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses.
#define SUBLET_MEMBERS(first, ...) \
  ::sublet::shapes::Member<&Self::first>{#first} __VA_OPT__(, SUBLET_MORE SUBLET_LATER(__VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)
#define SUBLET_MORE() SUBLET_MEMBERS
#define SUBLET_LATER ()
#define SUBLET_RESCAN(...) \
  SUBLET_RESCAN_21(SUBLET_RESCAN_21(SUBLET_RESCAN_21(SUBLET_RESCAN_21(__VA_ARGS__))))
#define SUBLET_RESCAN_21(...) \
  SUBLET_RESCAN_5(SUBLET_RESCAN_5(SUBLET_RESCAN_5(SUBLET_RESCAN_5(__VA_ARGS__))))
#define SUBLET_RESCAN_5(...) \
  SUBLET_RESCAN_1(SUBLET_RESCAN_1(SUBLET_RESCAN_1(SUBLET_RESCAN_1(__VA_ARGS__))))
#define SUBLET_RESCAN_1(...) __VA_ARGS__

// Defines an enum that is written by name. A trailing underscore is not part of the name.
#define SUBLET_ENUM(Type, ...) BOOST_DEFINE_ENUM_CLASS(Type, __VA_ARGS__)

namespace sublet {

// A field's description. A record lists them in a static member `kNotes`.
struct Note {
  std::string_view field;
  std::string_view text;
};

// Any JSON value, held as its canonical text.
struct RawJson {
  std::string text = "null";
};

struct Shape {
  enum class Kind { boolean, integer, number, text, time, raw, optional, list, map, record };
  using Visitor = std::function<void(std::string_view key, const void* element)>;
  struct Field {
    std::string_view name;
    std::string_view note;
    const Shape* shape;
    void* (*locate)(void* record);

    const void* in(const void* record) const { return locate(const_cast<void*>(record)); }
  };

  // Whether a field of this shape may be left out of its record.
  bool has_default() const {
    return kind == Kind::optional || kind == Kind::list || kind == Kind::map ||
           kind == Kind::boolean;
  }
  bool is_scalar() const { return to_text != nullptr; }

  Kind kind;
  std::string_view name;  // A record's name, or a text's format.
  std::vector<Field> fields;
  std::vector<std::string_view> choices;
  // Scalars.
  std::string (*to_text)(const void* value) = nullptr;
  Result<> (*from_text)(void* value, std::string_view text) = nullptr;
  // Containers.
  const Shape* element = nullptr;
  void (*clear)(void* container) = nullptr;
  void* (*add)(void* container, std::string_view key) = nullptr;
  void (*each)(const void* container, const Visitor& visit) = nullptr;
};

template <class T>
const Shape& shape_of();

template <class E>
  requires std::is_enum_v<E>
std::string_view name_of(E value) {
  return shape_of<E>().choices[static_cast<size_t>(value)];
}

namespace shapes {

std::string_view without_underscore(std::string_view name);
std::string_view find_note(std::span<const Note> notes, std::string_view field);
Result<int64_t> parse_integer(std::string_view text, int64_t least, int64_t most);
Result<size_t> parse_choice(std::string_view text, std::span<const std::string_view> choices);

template <class T, auto kWrite, auto kRead>
Shape scalar(Shape::Kind kind, std::string_view format = {}) {
  return {.kind = kind,
          .name = format,
          .to_text = [](const void* value) -> std::string {
            return kWrite(*static_cast<const T*>(value));
          },
          .from_text = [](void* value, std::string_view text) -> Result<> {
            *static_cast<T*>(value) = static_cast<T>(TRY(kRead(text)));
            return {};
          }};
}

template <class T, class Element, auto kAdd, auto kEach>
Shape container(Shape::Kind kind) {
  return {.kind = kind,
          .element = &shape_of<Element>(),
          .clear = [](void* all) { *static_cast<T*>(all) = T(); },
          .add = [](void* all, std::string_view key) -> void* {
            return &kAdd(*static_cast<T*>(all), key);
          },
          .each = [](const void* all,
                     const Shape::Visitor& visit) { kEach(*static_cast<const T*>(all), visit); }};
}

Shape describe(const bool*);
Shape describe(const std::string*);
Shape describe(const Time*);
Shape describe(const Duration*);
Shape describe(const Eighths*);
Shape describe(const double*);  // For ratios on the wire. It is never a column, and never money.
Shape describe(const RawJson*);

template <std::signed_integral T>
Shape describe(const T*) {
  return scalar<T, [](T value) { return std::to_string(value); },
                [](std::string_view text) {
                  return parse_integer(text, std::numeric_limits<T>::min(),
                                       std::numeric_limits<T>::max());
                }>(Shape::Kind::integer);
}

template <Textual T>
Shape describe(const T*) {
  return scalar<T, [](const T& value) { return value.text(); }, &T::parse>(Shape::Kind::text,
                                                                           T::kFormat);
}

template <class T>
  requires std::is_enum_v<T>
Shape describe(const T*) {
  Shape shape =
      scalar<T, [](T value) { return std::string(name_of(value)); },
             [](std::string_view text) { return parse_choice(text, shape_of<T>().choices); }>(
          Shape::Kind::text);
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(
      [&](auto choice) { shape.choices.push_back(without_underscore(choice.name)); });
  return shape;
}

template <class E>
Shape describe(const std::optional<E>*) {
  using T = std::optional<E>;
  return container<T, E, [](T& all, std::string_view) -> E& { return all.emplace(); },
                   [](const T& all, const Shape::Visitor& visit) {
                     if (all) visit({}, &*all);
                   }>(Shape::Kind::optional);
}

template <class E>
Shape describe(const std::vector<E>*) {
  using T = std::vector<E>;
  return container<T, E, [](T& all, std::string_view) -> E& { return all.emplace_back(); },
                   [](const T& all, const Shape::Visitor& visit) {
                     for (const E& element : all) visit({}, &element);
                   }>(Shape::Kind::list);
}

template <class E>
Shape describe(const std::map<std::string, E>*) {
  using T = std::map<std::string, E>;
  return container<T, E, [](T& all, std::string_view key) -> E& { return all[std::string(key)]; },
                   [](const T& all, const Shape::Visitor& visit) {
                     for (const auto& [key, element] : all) visit(key, &element);
                   }>(Shape::Kind::map);
}

template <class T, auto kMember>
void* locate(void* record) {
  return &(static_cast<T*>(record)->*kMember);
}

template <auto kPointer>
struct Member {
  const char* name;
};

template <class T>
struct FieldsOf {
  template <auto... kPointers>
  std::vector<Shape::Field> operator()(Member<kPointers>... members) const {
    [[maybe_unused]] std::span<const Note> notes;
    if constexpr (requires { T::kNotes; }) notes = T::kNotes;
    return {Shape::Field{without_underscore(members.name), find_note(notes, members.name),
                         &shape_of<std::remove_cvref_t<decltype(std::declval<T>().*kPointers)>>(),
                         &locate<T, kPointers>}...};
  }
};

template <class T>
  requires requires(const T* type) { record_name(type); }
Shape describe(const T* type) {
  return {.kind = Shape::Kind::record,
          .name = record_name(type),
          .fields = record_members(type, FieldsOf<T>())};
}

}  // namespace shapes

template <class T>
const Shape& shape_of() {
  static const Shape shape = shapes::describe(static_cast<const T*>(nullptr));
  return shape;
}

}  // namespace sublet

#include "host/settings_file.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

SUBLET_ENUM(Colour, red, default_)

struct Part {
  int count = 7;
  std::optional<Money> price;
};
SUBLET_RECORD(Part, count, price)

struct Whole {
  std::string name = "unnamed";
  std::vector<Part> parts;
  std::map<std::string, Colour> colours;
  bool ready = false;
};
SUBLET_RECORD(Whole, name, parts, colours, ready)

std::string refused(std::string_view text) {
  return refusal(json::parse<Whole>(text, json::Reading::request));
}

TEST(Json, WritesWhatItReads) {
  const std::string text =
      R"({"name":"a\"\\\n\u0001é","parts":[{"count":-1,"price":"2.40"},{"count":2,"price":null}],)"
      R"("colours":{"x":"default"},"ready":true})";
  EXPECT_EQ(json::print(must(json::parse<Whole>(text))), text);
  EXPECT_EQ(json::print(must(json::parse<Whole>(json::indent(text)))), text);
}

TEST(Json, NamesTheFieldAtFault) {
  EXPECT_EQ(refused(R"({"name":"a","parts":[{"count":1},{"count":"2"}]})"),
            "wrong_type: parts[1].count: expected a number, but found a string");
  EXPECT_EQ(refused("{}"), "missing_field: name: this field is required");
  EXPECT_EQ(refused(R"({"nmae":"a"})"),
            "unknown_field: nmae: there is no such field; use name, parts, colours, ready");
  EXPECT_THAT(refused(R"({"name":"a","colours":{"x":"blue"}})"),
              HasSubstr(R"(colours.x: "blue" is not one of red, default)"));
  EXPECT_THAT(refused("[]"), HasSubstr("the document: expected an object"));
}

TEST(Json, NeverTruncatesANumberOrTakesMoneyAsOne) {
  for (const std::string count : {"1.7", "2147483648", "1e30", "18446744073709551615"}) {
    EXPECT_THAT(refused(R"({"name":"a","parts":[{"count":)" + count + "}]}"),
                HasSubstr("not a whole number"));
  }
  EXPECT_THAT(refused(R"({"name":"a","parts":[{"count":1,"price":2.4}]})"),
              HasSubstr("expected a string"));
}

TEST(Json, RefusesMalformedDeepAndUnstorableText) {
  for (const char* bad :
       {"", "{", R"({"name":"a",})", R"({"name":"a"} x)", "{\"name\":\"\xff\"}"}) {
    EXPECT_THAT(refused(bad), HasSubstr("malformed_json")) << bad;
  }
  EXPECT_THAT(refused(std::string(100'000, '[')), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(refused(R"({"name":"a\u0000b"})"), HasSubstr("NUL"));
}

TEST(Json, SkipsANewerWritersFieldsOnlyWhenTolerant) {
  EXPECT_EQ(must(json::parse<Whole>(R"({"name":"a","later":[1]})")).name, "a");
}

TEST(Json, CanonicalFormIgnoresOrderSpaceAndEscapes) {
  EXPECT_EQ(must(json::canonical("{ \"b\": [1, null, true], \"a\": \"\\u00e9\\/\\t\" }")).text,
            "{\"a\":\"é/\\t\",\"b\":[1,null,true]}");
}

TEST(SettingsFile, KeepsDefaultsAndNamesMistakes) {
  const Scratch scratch;
  const auto read = [&](std::string_view toml) {
    return host::read_settings<Whole>(scratch.write("a.toml", toml));
  };
  const Whole whole = must(read("\xEF\xBB\xBF# note\r\n[[parts]]\r\nprice = \"1\"\r\n"));
  EXPECT_EQ(whole.name, "unnamed");
  EXPECT_EQ(whole.parts.at(0).count, 7);
  EXPECT_THAT(refusal(read("ready = true\nname = unquoted\n")), HasSubstr("a.toml, line 2"));
  EXPECT_THAT(refusal(read("redy = true")), HasSubstr("redy: there is no such field"));
  EXPECT_THAT(refusal(host::read_settings<Whole>(scratch / "absent.toml")),
              HasSubstr("No such file"));
}

}  // namespace
}  // namespace sublet

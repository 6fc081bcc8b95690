#include "base/json_view.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

bool is_sound(std::string_view text) {
  json::Cursor cursor(text);
  while (cursor.next()) {
  }
  return cursor.was_sound();
}

TEST(JsonView, GivesMembersAsTheyWereWritten) {
  constexpr std::string_view kText =
      R"( {"a" : [1, {"b":"]}\\"}] ,"c":"\"\u00e9","n":null,"a":-1.50e+3} )";
  json::Cursor member(kText);
  ASSERT_TRUE(member.next());
  EXPECT_EQ(member.whole, R"("a" : [1, {"b":"]}\\"}])");
  EXPECT_EQ(json::member_of(kText, "a"), "-1.50e+3");
  EXPECT_EQ(json::as_text(json::member_of(kText, "c")), "\"é");
  EXPECT_EQ(json::member_of(kText, "n"), "");
  EXPECT_EQ(json::as_integer("12.0"), 12);
  EXPECT_EQ(json::as_integer("12.5"), std::nullopt);
  EXPECT_FALSE(is_sound(std::string(100'000, '[')));
}

// Boost.JSON is the judge. The strings have no escapes, since what is inside one is not checked.
TEST(JsonView, AgreesWithAFullParserOnEveryChangeOfOneByte) {
  const std::string whole = R"({"a":[1,-0.5e+7,true,null,{}],"b":{"c":[],"d":"e"},"f":false})";
  for (size_t place = 0; place < whole.size(); ++place) {
    EXPECT_FALSE(is_sound(whole.substr(0, place)));
    for (const std::string_view put :
         {"", " ", ",", ":", "\"", "{", "}", "[", "]", "0", "-", ".", "e", "t"}) {
      for (const size_t taken : {0, 1}) {
        const std::string text = std::string(whole).replace(place, taken, put);
        EXPECT_EQ(is_sound(text), json::canonical(text).has_value()) << text;
      }
    }
  }
}

}  // namespace
}  // namespace sublet

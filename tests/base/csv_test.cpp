#include "base/csv.hpp"
#include "base/text.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

constexpr csv::Column kColumns[] = {{"name", csv::Kind::text, true},
                                    {"price", csv::Kind::number, true, "cost"},
                                    {"share", csv::Kind::share},
                                    {"day", csv::Kind::date}};

// Each row's values in the order of their columns' names, or else the refusal.
std::string read(std::string_view file, std::optional<csv::DecimalMark> mark = {}) {
  const auto table = csv::read(file, kColumns, {mark, "USD"});
  if (!table) return table.error().detail;
  std::string all;
  for (const csv::Row& row : table->rows) {
    for (const auto& [column, value] : row.cells) all += value + "|";
  }
  return all;
}

std::string price(const std::string& cell) { return read("name;price\na;" + cell); }
std::string day(const std::string& cells) { return read("name;price;day\na;1;" + cells); }

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST(Csv, GivesTheSameRowsHoweverASpreadsheetSavedThem) {
  for (const std::string& file : std::vector<std::string>{
           "name,price,share\nh100,2.40,70%\nb200,1250.5,0.5\n",
           "\xEF\xBB\xBFname,price,share\r\nh100,$2.40,70%\r\nb200,\"$1,250.50\",50%",
           "NAME;Price (USD);Share\nh100;2,40;70 %\nb200;1.250,50;0,5\n",
           as_utf16("Name\tCost\tShare\r\nh100\t2.4\t.7\r\nb200\t1250.50 USD\t50.0%\r\n"),
           ("Prices, for 2027\n\n,,\n share , name , price ,\n70%,\"h100\", 2.40 "
            ",\n,,,\n\n50%,b200,1.2505E+03,\n\n"),
           ("sep=;\rname;price;share\rh100;2,3999999999999999;70%\rname;price;share\rb200;"
            "1\u00A0250,5;50%\r")}) {
    EXPECT_EQ(read(file), "h100|2.4|70|b200|1250.5|50|") << file;
  }
}

TEST(Csv, KeepsQuotedText) {
  EXPECT_EQ(read("name,price\n\"a, \"\"b\"\"\nc\",1"), "a, \"b\"\nc|1|");
}

TEST(Csv, RefusesANumberThatCouldMeanTwoThingsUnlessTheFileOrTheCallerSettlesIt) {
  EXPECT_THAT(price("1,234"),
              HasSubstr("row 2, column price: \"1,234\" could be a fraction or thousands"));
  EXPECT_THAT(price("2.400"), HasSubstr("could be a fraction or thousands"));
  EXPECT_EQ(price("1,234\nb;2,5"), "a|1.234|b|2.5|");
  EXPECT_EQ(price("1,234\nb;2.5"), "a|1234|b|2.5|");
  EXPECT_EQ(price("0,125"), "a|0.125|");
  EXPECT_EQ(read("name;price\na;1,234", csv::DecimalMark::point), "a|1234|");
  EXPECT_THAT(
      price("2.5\nb;2,5"),
      HasSubstr("row 3, column price: \"2,5\" has a decimal comma, where the file has a point"));
}

TEST(Csv, RefusesWhatIsNotOneAmountOfOurCurrency) {
  for (const char* cell : {"€2.40", "2.40 EUR", "2.4k", "70%", "1 2", "1,23,4.5", "n/a", "2-3",
                           "1.2.3", "1e99", "99999999999999999999"})
    EXPECT_THAT(price(cell), HasSubstr("row 2, column price")) << cell;
  EXPECT_EQ(price("(2.40)"), "a|-2.4|");
  EXPECT_THAT(read("name,price,share\na,1,70"),
              HasSubstr("row 2, column share: \"70\" is not a share"));
}

TEST(Csv, ReadsDatesOnlyWhereTheirOrderIsClear) {
  for (const char* cell : {"2027-03-04", "2027/3/4", "04.03.2027", "4 Mar 2027", "March 4, 2027",
                           "2027-03-04 00:00", "2027-03-04T01:00:00+01:00"})
    EXPECT_EQ(day(cell), "2027-03-04T00:00:00Z|a|1|") << cell;
  EXPECT_THAT(day("03/04/2027"),
              HasSubstr("row 2, column day: \"03/04/2027\" could have its day or its month first"));
  EXPECT_THAT(day("03/04/2027\nb;1;12/31/2027"), testing::StartsWith("2027-03-04"));
  EXPECT_THAT(day("03/04/2027\nb;1;31/12/2027"), testing::StartsWith("2027-04-03"));
  for (const char* cell : {"46450", "4/3/27", "2027-02-30"})
    EXPECT_THAT(day(cell), HasSubstr("is not a date")) << cell;
}

TEST(Csv, NamesWhatIsWrongWithAFilesShape) {
  EXPECT_THAT(read("name,price\nh100,2,40\n"), HasSubstr("row 2: it has 3 cells under 2 headings"));
  EXPECT_THAT(read("name,price,share\nh100,2,40,\n"), HasSubstr("row 2: it has 4 cells"));
  EXPECT_THAT(read("name,price (per month)\na,1"), HasSubstr("the nearest lacks price"));
  EXPECT_THAT(read("name,price,cost\na,1,2"), HasSubstr("a second column for price"));
  EXPECT_THAT(read("name,price\n\"a,1\n"),
              HasSubstr("row 2, column 1: its quotation mark is never closed"));
  EXPECT_THAT(read("name,price\n,1\nM\xFCller,\n"),
              AllOf(HasSubstr("row 2, column name: it is empty"),
                    HasSubstr("row 3, column name: this is not UTF-8")));
  EXPECT_THAT(read("name,price\n"), HasSubstr("no rows"));
  EXPECT_THAT(read("PK\x03\x04"), HasSubstr("a workbook"));
  EXPECT_THAT(read(""), HasSubstr("no row has the headings name, price"));
}

}  // namespace

}  // namespace sublet

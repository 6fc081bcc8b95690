// Values with one written form: amounts, times, sizes, addresses and images' names.
#include "base/addresses.hpp"
#include "base/calendar.hpp"
#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"
#include "protocol/image_name.hpp"

namespace sublet::fuzz {
namespace {

// These forms go into commands, files of rules and the database.
void check_written_form(std::string_view written) {
  if (!text::is_word(written, "-_.:/@[]"))
    expect(false, "only plain characters in " + text::printable(written));
}

template <class T>
std::optional<T> check_value(std::string_view input) {
  const Shape& shape = shape_of<T>();
  T value{}, again{};
  if (const Result<> read = shape.from_text(&value, input); !read) {
    expect_fit_to_show(read.error());
    return std::nullopt;
  }
  const std::string written = shape.to_text(&value);
  check_written_form(written);
  const Result<> read = shape.from_text(&again, written);
  expect_same(read ? shape.to_text(&again) : read.error().detail, written, "a value reads back");
  if constexpr (std::equality_comparable<T>) expect(again == value, "printing loses nothing");
  return value;
}

const Fuzzer kQuantities("quantities", 10000, [](std::string_view input) {
  check_value<Money>(input);
  check_value<Decimal>(input);
  check_value<Percent>(input);
  check_value<Bytes>(input);
  check_value<Version>(input);
  double ratio = 0;
  expect(!shape_of<double>().from_text(&ratio, input) || json::canonical(json::print(ratio)),
         "a ratio prints as JSON");
  expect(!check_value<Eighths>(input) || !input.starts_with('-'), "GPUs are not negative");
  const auto share = Percent::parse_share(input);
  expect(!share || check_share(*share), "a share is from 0 to 100%");
});

const Fuzzer kTimes("times", 12000, [](std::string_view input) {
  check_value<Duration>(input);
  check_value<Month>(input);
  if (const auto time = check_value<Time>(input)) {
    const Month month = Month::of(*time);
    expect(month.begins() <= *time && *time < month.ends(), "a time is in its month");
  }
});

const Fuzzer kAddresses("addresses", 12000, [](std::string_view input) {
  check_value<Endpoint>(input);
  check_value<PortRange>(input);
  check_value<LeaseId>(input);
  if (const auto range = check_value<IpRange>(input)) {
    expect(range->contains(range->at(0)), "a range holds its first address");
    expect(range->is_v4() || input.contains(':'), "an address with no colon is IPv4");
  }
  if (check_host(input)) check_written_form(input);
  if (const auto address = mail_address(input)) {
    expect(address->find_first_of(" \r\n<>,") == input.npos, "an address is safe in a header");
    expect_same(mail_address(*address).value_or(""), *address, "an address reads back");
  }
});

const Fuzzer kImageNames("image_names", 12000, [](std::string_view input) {
  const auto name = protocol::ImageName::parse(input);
  if (!name) return expect_fit_to_show(name.error());
  const std::string written = name->text();
  check_written_form(written);
  expect(!written.starts_with('-'), "a name cannot be taken for an option");
  const auto again = protocol::ImageName::parse(written);
  expect_same(again ? again->text() : again.error().detail, written, "a name reads back");
  expect_same(again->registry, name->registry, "a name keeps its registry");
});

}  // namespace
}  // namespace sublet::fuzz

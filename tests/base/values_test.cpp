#include "base/addresses.hpp"
#include "base/ids.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "protocol/image_name.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

TEST(Money, KeepsEveryDigitFromATinyPriceToAHugeSum) {
  EXPECT_EQ(money("0.02").scaled(1, 1'000'000).text(), "0.00000002");
  EXPECT_EQ((money("999999999999999999") + money("0.000000000001")).text(),
            "999999999999999999.000000000001");
  EXPECT_EQ(money("-0.5").text(), "-0.50");
  EXPECT_EQ(money("7").text(0), "7");
}

TEST(Money, RoundsHalfToEvenOnBothSidesOfZero) {
  for (const auto& [exact, rounded] : std::map<std::string, std::string>{{"0.125", "0.12"},
                                                                         {"0.135", "0.14"},
                                                                         {"0.125000000001", "0.13"},
                                                                         {"-0.125", "-0.12"},
                                                                         {"-0.135", "-0.14"}}) {
    EXPECT_EQ(money(exact).rounded(2).text(), rounded) << exact;
  }
}

TEST(Money, RoundsAFractionOnceAndNotTwice) {
  // 0.0149999999995 would become 0.015 at twelve places, and then 0.02.
  EXPECT_EQ(money("0.029999999999").scaled(1, 2, 2), money("0.01"));
}

TEST(Money, RefusesWhatIsAmbiguousOrTooFine) {
  for (const char* bad : {"", "-", "2,40", "1,000.00", "$2", "1e3", ".5", "2.", " 2", "+2", "1.2.3",
                          "0.0000000000001", "1000000000000000000"}) {
    EXPECT_FALSE(Money::parse(bad)) << bad;
  }
}

TEST(Time, ReadsAnyOffsetAndWritesUtc) {
  EXPECT_EQ(format_time(must(parse_time("2028-02-29T23:30:00.25-01:00"))),
            "2028-03-01T00:30:00.250Z");
  EXPECT_EQ(format_time(must(parse_time("2027-01-05"))), "2027-01-05T00:00:00Z");
  for (const char* bad : {"2027-02-29", "01/02/2027", "2027-01-05T10:00:00", "2027-01-05T24:00:00Z",
                          "2027-01-05T10:00:00.Z"}) {
    EXPECT_THAT(refusal(parse_time(bad)), HasSubstr("is not a time")) << bad;
  }
}

TEST(Time, SpansNeedAUnit) {
  EXPECT_EQ(must(parse_duration("90m")), 90min);
  EXPECT_EQ(format_duration(48h), "2d");
  EXPECT_EQ(in_words(48h), "2 days");
  EXPECT_EQ(in_words(60min), "1 hour");
  EXPECT_EQ(in_words(Time(4 * 24h + 7h + 37min + 23s)), "5 Jan 1970, 07:37 UTC");
  for (const char* bad : {"5", "1.5h", "-1s", "h", "9999999999999999d"})
    EXPECT_FALSE(parse_duration(bad)) << bad;
}

TEST(Quantities, GpusAreEighthsOfOneCardOrWholeCards) {
  EXPECT_EQ(must(Eighths::parse("0.375")).count, 3);
  EXPECT_EQ(must(Eighths::parse("8")).text(), "8");
  for (const char* bad : {"0", "-1", "0.3", "1.5", "nan", "inf", "two"})
    EXPECT_FALSE(Eighths::parse(bad)) << bad;
}

TEST(Quantities, SizesAndVersions) {
  EXPECT_EQ(must(Bytes::parse("20 GB")).count, 20'000'000'000);
  EXPECT_EQ(must(Bytes::parse("1024mib")).text(), "1GiB");
  EXPECT_FALSE(Bytes::parse("20"));
  EXPECT_EQ(describe_size(1536 * kMiB), "1.5 GiB");
  EXPECT_GT(must(Version::parse("12.10")), must(Version::parse("12.9.1")));
  EXPECT_EQ(must(Version::parse("5.15.0-185-generic")).text(), "5.15");
}

TEST(Addresses, RangesHoldTheirAddressesInEitherNotation) {
  const IpRange range = must(IpRange::parse("10.1.2.3/12"));
  EXPECT_EQ(range.text(), "10.0.0.0/12");
  EXPECT_EQ(range.at(257).text(), "10.0.1.1");
  EXPECT_TRUE(range.contains(must(IpRange::parse("::ffff:10.15.255.255"))));
  EXPECT_FALSE(range.contains(must(IpRange::parse("10.16.0.0"))));
  EXPECT_FALSE(range.contains(must(IpRange::parse("10.0.0.0/8"))));
  for (const char* bad : {"10.0.0", "10.0.0.0/33", "010.0.0.1", "host"})
    EXPECT_FALSE(IpRange::parse(bad)) << bad;
  EXPECT_EQ(must(Endpoint::parse("[::1]:8470")).host, "::1");
  EXPECT_FALSE(Endpoint::parse("8470"));
  EXPECT_FALSE(PortRange::parse("30-20"));
}

TEST(Ids, SortByTimeAndRefuseOtherKinds) {
  SystemRandom random;
  const Time now = ManualClock().now();
  const LeaseId first = LeaseId::make(now, random);
  EXPECT_LT(first, LeaseId::make(now + 1ms, random));
  EXPECT_EQ(must(LeaseId::parse(first.text())), first);
  EXPECT_FALSE(NodeId::parse(first.text()));
  EXPECT_FALSE(LeaseId::parse("lease-../../../../etc/pass"));
}

TEST(Text, NothingPrintableCanSteerATerminal) {
  EXPECT_EQ(text::printable("a\x1b[2J\u009b\r\nб\xff"), "a [2J   б\uFFFD");
  EXPECT_EQ(text::printable("ééé", 3), "éé...");
}

TEST(Text, ANumberIsTheWholeTextAndIsFinite) {
  EXPECT_EQ(text::to_number("0.25"), 0.25);
  EXPECT_EQ(text::to_number("-1.5e3"), -1500);
  for (const char* other : {"", " 1", "1 GiB", "0,5", "\"1\"", "NaN", "inf", "1e999"})
    EXPECT_EQ(text::to_number(other), std::nullopt) << other;
}

TEST(Text, ReplacesEachKindOfBrokenUtf8) {
  for (const char* bad :
       {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_TRUE(text::to_valid_utf8(bad).starts_with("\uFFFD"));
  }
  EXPECT_EQ(text::to_valid_utf8("日本 😀"), "日本 😀");
}

TEST(Text, ReadsFilesAsWindowsSavesThem) {
  EXPECT_EQ(text::from_saved_file(std::string("\xFF\xFE"
                                              "a\0\x3D\xD8\x00\xDE",
                                              8)),
            "a😀");
  EXPECT_EQ(text::from_saved_file(std::string("\xFE\xFF\x00\xE9", 4)), "é");
  EXPECT_EQ(text::from_saved_file("\xEF\xBB\xBFx"), "x");
}

TEST(Crypto, SealedTextOpensOnlyUnchangedAndWithItsKey) {
  SystemRandom random;
  const crypto::Sealer sealer(random.bytes(32));
  std::string sealed = sealer.seal("secret", random);
  EXPECT_EQ(must(sealer.open(sealed)), "secret");
  EXPECT_FALSE(crypto::Sealer(random.bytes(32)).open(sealed));
  sealed[40] = sealed[40] == 'A' ? 'B' : 'A';
  EXPECT_FALSE(sealer.open(sealed));
}

TEST(ImageName, IsAlwaysGivenItsRegistryAndVersion) {
  const std::string digest = "@sha256:" + std::string(64, 'a');
  for (const auto& [given, full] : std::map<std::string, std::string>{
           {"ubuntu", "docker.io/library/ubuntu:latest"},
           {" pytorch/pytorch:2.4_cu12 ", "docker.io/pytorch/pytorch:2.4_cu12"},
           {"docker://127.0.0.1:5000/a/b", "127.0.0.1:5000/a/b:latest"},
           {"ghcr.io/a/b:v1" + digest, "ghcr.io/a/b" + digest},
           // An image id is not a way into another tenant's cached image.
           {std::string(64, 'a'), "docker.io/library/" + std::string(64, 'a') + ":latest"}}) {
    EXPECT_EQ(must(protocol::ImageName::parse(given)).text(), full);
  }
  for (const char* bad :
       {"", "Ubuntu", "--privileged", "a b", "oci-archive:/etc/passwd", "dir:/root", "a//b",
        "a/../b", "a:", "a@sha256:12", "https://docker.io/ubuntu"}) {
    EXPECT_THAT(refusal(protocol::ImageName::parse(bad)), HasSubstr("not an image name")) << bad;
  }
}

}  // namespace
}  // namespace sublet

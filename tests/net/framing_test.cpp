#include "net/framing.hpp"

#include "base/crypto.hpp"
#include "host/process.hpp"
#include "net/gzip.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

int status_for(std::string bytes) {
  net::RequestReader reader;
  const auto refusal = reader.consume(bytes);
  return refusal ? refusal->status : reader.is_done() ? 200 : 0;
}

TEST(Framing, ReadsARequestSplitAtAnyByteAndLeavesTheNext) {
  const std::string first =
      "POST /a HTTP/1.1\r\nX-A: 1\r\nx-a: 2\r\nTransfer-Encoding: "
      "chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n";
  for (size_t cut = 0; cut < first.size(); ++cut) {
    net::RequestReader reader;
    std::string bytes = first.substr(0, cut);
    ASSERT_FALSE(reader.consume(bytes));
    bytes += first.substr(cut) + "GET";
    ASSERT_FALSE(reader.consume(bytes));
    ASSERT_TRUE(reader.is_done());
    const net::Request request = reader.take();
    EXPECT_EQ(request.body, "abc");
    EXPECT_EQ(request.header("x-a"), "1, 2");
    EXPECT_EQ(bytes, "GET");
  }
}

TEST(Framing, RefusesFramingThatAProxyMightReadDifferently) {
  for (const std::string headers :
       {"1.1\r\nContent-Length: 5\r\nTransfer-Encoding: chunked",
        "1.1\r\nTransfer-Encoding: chunked\r\nContent-Length: 5",
        "1.1\r\nContent-Length: 1\r\nContent-Length: 2", "1.0\r\nTransfer-Encoding: chunked",
        "1.1\r\nTransfer-Encoding: gzip", "1.1\r\nTransfer-Encoding: gzip, chunked",
        "1.1\r\nContent-Length: -1"}) {
    EXPECT_EQ(status_for("POST / HTTP/" + headers + "\r\n\r\n0\r\n\r\n"), 400) << headers;
  }
}

TEST(Framing, DropsTrailers) {
  net::RequestReader reader;
  std::string bytes =
      "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nAuthorization: Bearer x\r\n\r\n";
  ASSERT_FALSE(reader.consume(bytes));
  ASSERT_TRUE(reader.is_done());
  EXPECT_EQ(reader.take().header("authorization"), "");
}

TEST(Framing, HoldsHeadersAndBodiesToTheirLimits) {
  const auto with_body = [](size_t size) {
    return fmt::format("POST / HTTP/1.1\r\nContent-Length: {}\r\n\r\n", size);
  };
  EXPECT_EQ(status_for(with_body(net::kMostBodyBytes) + std::string(net::kMostBodyBytes, 'x')),
            200);
  EXPECT_EQ(status_for(with_body(net::kMostBodyBytes + 1)), 413);
  EXPECT_EQ(status_for("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n100001\r\n"), 413);
  EXPECT_EQ(
      status_for("GET / HTTP/1.1\r\nX: " + std::string(net::kMostHeaderBytes, 'x') + "\r\n\r\n"),
      431);
  EXPECT_EQ(status_for("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" +
                       std::string(20'000, 'x')),
            431);
}

TEST(Framing, AHeaderValueCannotStartAnotherHeader) {
  EXPECT_THAT(net::serialise({.headers = {{"a", "b\r\nset-cookie: c"}}}, true),
              HasSubstr("a: b  set-cookie: c\r\n"));
}

TEST(Target, DecodesThePathAndQuery) {
  const net::Target target = must(net::parse_target("/a+b%2Fc?x=1%262&y&&z=%C3%A9+f"));
  EXPECT_THAT(target.path, ElementsAre("", "a+b/c"));
  EXPECT_EQ(target.query,
            (std::map<std::string, std::string>{{"x", "1&2"}, {"y", ""}, {"z", "é f"}}));
  for (const char* bad : {"/%", "/%-1", "/%00", "/?a=%ff"})
    EXPECT_FALSE(net::parse_target(bad)) << bad;
}

TEST(Gzip, MakesWhatGunzipReadsAndOnlyForThoseWhoAsk) {
  const std::string plain = SystemRandom().token(100'000);
  net::Response response{.body = plain};
  net::compress({}, response);
  EXPECT_EQ(response.body, plain);
  net::compress({.headers = {{"accept-encoding", "gzip, br"}}}, response);
  EXPECT_LT(response.body.size(), plain.size());
  EXPECT_EQ(must(host::run({.arguments = {"gzip", "-d"}, .input = response.body})), plain);
}

}  // namespace
}  // namespace sublet

#include "net/multipart.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

TEST(Multipart, GivesTheSamePartsWhereverTheBodyIsSplit) {
  constexpr std::string_view kBody =
      "a preamble\r\n--cut\r\nContent-Disposition: form-data; filename=\"name=x; y.jsonl\"; "
      "name=\"file\"\r\nContent-Type: text/plain\r\n\r\n"
      "one\r\n--cu\r\ntwo\r\n\r\n--cut\r\ncontent-disposition: form-data; "
      "name=empty\r\n\r\n\r\n--cut--\r\nan epilogue";
  for (size_t place = 0; place <= kBody.size(); ++place) {
    net::FormReader form =
        must(net::FormReader::for_type("Multipart/Form-Data; charset=utf-8; boundary=\"cut\""));
    std::map<std::string, std::string> parts;
    for (const std::string_view bytes : {kBody.substr(0, place), kBody.substr(place)}) {
      for (const auto& piece : must(form.read(bytes)))
        parts[piece.name + "/" + piece.file_name] += piece.bytes;
    }
    EXPECT_TRUE(form.is_done());
    ASSERT_THAT(parts, ElementsAre(testing::Pair("empty/", ""),
                                   testing::Pair("file/name=x; y.jsonl", "one\r\n--cu\r\ntwo\r\n")))
        << place;
  }
}

TEST(Multipart, RefusesWhatIsNotAFormOrHasNoEnd) {
  EXPECT_THAT(refusal(net::FormReader::for_type("application/json")),
              HasSubstr("multipart/form-data"));
  const auto read = [](const std::string& body) {
    return refusal(must(net::FormReader::for_type("multipart/form-data; boundary=b")).read(body));
  };
  EXPECT_THAT(read("--b\r\nx: y\r\n\r\n"), HasSubstr("has no name"));
  EXPECT_THAT(read("--b\r\n" + std::string(9000, 'h')), HasSubstr("bytes of headers"));
}

}  // namespace
}  // namespace sublet

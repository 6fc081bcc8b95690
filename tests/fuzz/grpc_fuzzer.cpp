// The kubelet's messages: gRPC's frame, and the protobuf inside it.
#include "connectors/kubernetes/grpc.hpp"
#include "connectors/kubernetes/protobuf.hpp"
#include "fuzz/fuzzer.hpp"

namespace sublet::fuzz {
namespace {

namespace kube = connectors::kube;

void check_fields(std::string_view message, int depth) {
  const auto fields = kube::Fields::read(message);
  if (!fields) return expect_fit_to_show(fields.error());
  for (uint32_t field = 1; field <= 5 && depth > 0; ++field) {
    for (const std::string_view piece : fields->all(field)) {
      expect(piece.begin() > message.begin() && piece.end() <= message.end(),
             "a field lies inside its message");
      check_fields(piece, depth - 1);
    }
  }
}

const Fuzzer kGrpc("grpc", 5000, [](std::string_view input) {
  const std::string frame = kube::framed(input);
  expect(kube::unframed(frame) == input, "a frame reads back");
  expect(!kube::unframed(frame.substr(0, frame.size() - 1)) && !kube::unframed(frame + "x"),
         "a frame of the wrong length is refused");
  check_fields(kube::unframed(input).value_or(input), 4);
});

}  // namespace
}  // namespace sublet::fuzz

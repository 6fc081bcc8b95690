#include "net/gzip.hpp"

#include <boost/beast/zlib/deflate_stream.hpp>
#include <boost/crc.hpp>

namespace sublet::net {

void compress(const Request& request, Response& response) {
  namespace zlib = boost::beast::zlib;
  const std::string& plain = response.body;
  if (plain.size() < 16384 || !request.header("accept-encoding").contains("gzip")) return;
  zlib::deflate_stream stream;
  stream.reset(1, 15, 8, zlib::Strategy::normal);
  // RFC 1952: a header with no name and no time, the stream, its checksum and its size.
  std::string packed("\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10);
  const size_t header = packed.size(), room = stream.upper_bound(plain.size());
  packed.resize(header + room);
  zlib::z_params buffers{.next_in = plain.data(),
                         .avail_in = plain.size(),
                         .next_out = &packed[header],
                         .avail_out = room};
  boost::beast::error_code outcome;
  stream.write(buffers, zlib::Flush::finish, outcome);
  if (outcome != zlib::error::end_of_stream) return;
  packed.resize(header + buffers.total_out);
  boost::crc_32_type checksum;
  checksum.process_bytes(plain.data(), plain.size());
  for (const uint64_t word : {uint64_t{checksum.checksum()}, plain.size()}) {
    for (int shift = 0; shift < 32; shift += 8) packed += static_cast<char>(word >> shift);
  }
  response.body = std::move(packed);
  response.headers["content-encoding"] = "gzip";
}

}  // namespace sublet::net

#include "net/incoming.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include "base/text.hpp"

namespace sublet::net {
namespace {

namespace http = boost::beast::http;
using ParseError = boost::beast::error_code;

Refusal malformed(std::string_view why) {
  return {400, "malformed_request", fmt::format("this is not a valid HTTP/1.1 request: {}", why)};
}

Refusal too_many_header_bytes() {
  return {431, "headers_too_large",
          fmt::format("the request line and headers are over {} bytes", kMostHeaderBytes)};
}

struct Message {
  // The method, the target, and then each name and value, with where each ends.
  std::string text;
  std::vector<size_t> ends;
  std::vector<Incoming::Field> fields;
  size_t head_bytes = 0;
  uint64_t least_length = 0;
  int status = 0;
  int version = 0;
  bool has_head = false;
  std::string* body = nullptr;

  void add(std::string_view piece) { ends.push_back(text.append(piece).size()); }
  std::string_view piece(size_t index) const {
    if (index >= ends.size()) return {};
    const size_t start = index == 0 ? 0 : ends[index - 1];
    return std::string_view(text).substr(start, ends[index] - start);
  }
};

template <bool kIsRequest>
class Parser final : public http::basic_parser<kIsRequest> {
 public:
  explicit Parser(Message& message) : message_(message) {
    this->header_limit(kMostHeaderBytes);
    this->body_limit(UINT64_MAX);
  }

 private:
  using Text = boost::beast::string_view;

  void on_request_impl(http::verb, Text method, Text target, int version, ParseError&) override {
    message_.add(method);
    message_.add(target);
    message_.version = version;
  }
  void on_response_impl(int status, Text, int version, ParseError&) override {
    message_.ends = {0, 0};
    message_.status = status;
    message_.version = version;
  }
  void on_field_impl(http::field, Text name, Text value, ParseError&) override {
    if (message_.has_head) return;
    message_.add(name);
    for (char& c : std::span(message_.text).last(name.size()))
      c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
    message_.add(value);
  }
  // Newer versions of Beast have this as a pure virtual function.
  void on_trailer_field_impl(http::field, Text, Text, ParseError&) {}
  void on_header_impl(ParseError&) override {
    for (size_t index = 2; index < message_.ends.size(); index += 2)
      message_.fields.push_back({message_.piece(index), message_.piece(index + 1)});
    message_.has_head = true;
  }
  void on_body_init_impl(const boost::optional<uint64_t>&, ParseError&) override {}
  size_t on_body_impl(Text bytes, ParseError&) override {
    message_.body->append(bytes);
    return bytes.size();
  }
  void on_chunk_header_impl(uint64_t size, Text, ParseError&) override {
    message_.least_length += std::min(size, uint64_t{1} << 40);
  }
  size_t on_chunk_body_impl(uint64_t, Text bytes, ParseError& error) override {
    return on_body_impl(bytes, error);
  }
  void on_finish_impl(ParseError&) override {}

  Message& message_;
};

}  // namespace

struct Incoming::State {
  template <class F>
  auto with_parser(F use) {
    return kind == Kind::request ? use(*requests) : use(*responses);
  }

  std::optional<Refusal> put(std::string_view& bytes, bool& needs_more) {
    ParseError error;
    const bool in_head = !message.has_head;
    // Beast 1.81 aborts if it is given an unfinished last chunk twice, in fewer bytes than this.
    needs_more = in_chunk_header && bytes.size() < std::string_view("0\r\n\r\n").size();
    if (needs_more) return std::nullopt;
    const size_t body_before = in_head ? 0 : message.body->size();
    const size_t used =
        with_parser([&](auto& parser) { return parser.put(boost::asio::buffer(bytes), error); });
    bytes.remove_prefix(used);
    if (in_head) message.head_bytes += used;
    if (in_head && message.has_head)
      message.least_length =
          with_parser([](auto& parser) { return parser.content_length().value_or(0); });
    needs_more = error == http::error::need_more;
    in_chunk_header = needs_more && !in_head;
    // Beast sets no limit on a chunk's extensions or on trailers.
    const size_t framing_bytes = needs_more ? bytes.size()
                                 : in_head  ? 0
                                            : used - (message.body->size() - body_before);
    if (std::max(message.head_bytes, framing_bytes) > kMostHeaderBytes ||
        error == http::error::header_limit)
      return too_many_header_bytes();
    if (error && !needs_more) return malformed(error.message());
    return std::nullopt;
  }

  Kind kind;
  Message message;
  std::optional<Parser<true>> requests;
  std::optional<Parser<false>> responses;
  bool in_chunk_header = false;
};

Incoming::Incoming(Kind kind) : state_(std::make_unique<State>(kind)) { begin_next(); }
Incoming::~Incoming() = default;

void Incoming::begin_next() {
  Message& message = state_->message;
  message.text.clear();
  message.ends.clear();
  message.fields.clear();
  message.head_bytes = message.least_length = 0;
  message.has_head = state_->in_chunk_header = false;
  if (state_->kind == Kind::request) {
    state_->requests.emplace(message);
  } else {
    state_->responses.emplace(message);
  }
}

std::optional<Refusal> Incoming::read_head(std::string_view& bytes) {
  if (has_head()) return std::nullopt;
  for (bool needs_more = false; !bytes.empty() && !needs_more && !has_head();) {
    if (auto refusal = state_->put(bytes, needs_more)) return refusal;
  }
  // Beast lets these through, and a proxy in front may frame them differently.
  for (int seen = 0; const auto& [name, value] : fields()) {
    if (name == "transfer-encoding" &&
        (++seen > 1 || !takes_chunks() || text::lower(value) != "chunked"))
      return malformed("the only transfer encoding is chunked, in HTTP/1.1");
  }
  return std::nullopt;
}

std::optional<Refusal> Incoming::read_body(std::string_view& bytes, std::string& body) {
  state_->message.body = &body;
  for (bool needs_more = false; !bytes.empty() && !needs_more && !is_done();) {
    if (auto refusal = state_->put(bytes, needs_more)) return refusal;
  }
  return std::nullopt;
}

void Incoming::read_end() {
  ParseError ignored;
  if (has_head() && !is_done()) state_->with_parser([&](auto& parser) { parser.put_eof(ignored); });
}

bool Incoming::has_head() const { return state_->message.has_head; }
bool Incoming::is_done() const {
  return state_->with_parser([](auto& parser) { return parser.is_done(); });
}
bool Incoming::keeps_alive() const {
  return has_head() && state_->with_parser([](auto& parser) { return parser.keep_alive(); });
}
bool Incoming::takes_chunks() const { return state_->message.version >= 11; }
uint64_t Incoming::least_length() const { return state_->message.least_length; }

int Incoming::status() const { return state_->message.status; }
std::string_view Incoming::method() const { return state_->message.piece(0); }
std::string_view Incoming::target() const { return state_->message.piece(1); }
std::span<const Incoming::Field> Incoming::fields() const { return state_->message.fields; }

std::string_view Incoming::header(std::string_view name) const {
  const auto found = std::ranges::find(state_->message.fields, name, &Field::name);
  return found == state_->message.fields.end() ? "" : found->value;
}

Request Incoming::request() const {
  Request request{.method = std::string(method()), .target = std::string(target())};
  for (const auto& [name, value] : fields()) {
    std::string& joined = request.headers[std::string(name)];
    joined.append(joined.empty() ? "" : ", ").append(value);
  }
  return request;
}

}  // namespace sublet::net

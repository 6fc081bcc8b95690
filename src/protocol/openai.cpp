#include "protocol/openai.hpp"

#include "base/text.hpp"

namespace sublet::protocol {

OpenAiProblem openai_problem(int status, std::string_view code, std::string_view detail) {
  OpenAiError error{.message = std::string(detail),
                    .type = code == "insufficient_quota" ? "insufficient_quota"
                            : status == 401              ? "authentication_error"
                            : status == 403              ? "permission_error"
                            : status == 429              ? "rate_limit_error"
                            : status >= 500              ? "server_error"
                                                         : "invalid_request_error"};
  if (!code.empty()) error.code = code == "invalid_key" ? "invalid_api_key" : code;
  const size_t colon = detail.find(": ");
  if (status == 400 && colon != std::string_view::npos &&
      text::is_word(detail.substr(0, colon), "_."))
    error.param = detail.substr(0, colon);
  return {error};
}

}  // namespace sublet::protocol

#include "connectors/pdf.hpp"

#include <semaphore>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::connectors {

Result<std::string> render_pdf(const protocol::Printable& document) {
  // Each holds a worker and some tens of megabytes.
  static std::counting_semaphore<> places(2);
  if (!places.try_acquire_for(5s))
    return fail(ErrorKind::rate_limited, "rate_limited",
                "other PDFs are being made; try again in a moment");
  const auto outcome = host::execute({.arguments = {host::helper_folder() / "render-pdf"},
                                      .input = json::print(document),
                                      .timeout = 1min});
  places.release();
  const std::string complaint =
      outcome ? text::printable(outcome->errors, 500) : outcome.error().detail;
  if (!complaint.empty())
    log::warning("render-pdf complained", {{"document", document.title}, {"error", complaint}});
  if (outcome && outcome->status == 0) return outcome->output;
  return fail(ErrorKind::unavailable, "pdf_unavailable",
              "the PDF could not be made; the operator's log says why, and the usual cause is that "
              "Pango or librsvg is not installed");
}

}  // namespace sublet::connectors

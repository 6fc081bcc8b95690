// Makes PDFs in a helper program, so that the server needs no font or drawing library.
#pragma once

#include "protocol/printable.hpp"

namespace sublet::connectors {

Result<std::string> render_pdf(const protocol::Printable& document);

}  // namespace sublet::connectors

// The OpenAPI 3.1 document of a listener, derived from its route declarations.
#pragma once

#include "api/routes.hpp"

namespace sublet::api {

RawJson openapi_document(Listener listener, const Routes& routes);

}  // namespace sublet::api

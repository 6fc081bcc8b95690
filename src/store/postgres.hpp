// Opens libpq's connections. Private to store/.
#pragma once

#include <libpq-fe.h>

#include <memory>

#include "base/result.hpp"

namespace sublet::store {

using PostgresHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

// Either end gives it up within about ten seconds of the other's becoming unreachable.
Result<PostgresHandle> open_postgres(const std::string& url);

}  // namespace sublet::store

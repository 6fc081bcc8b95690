# Outside libraries. Boost, fmt, CLI11, protozero and toml++ are used from their headers, because
# their sonames differ between the distributions that a release runs on.
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(CURL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(NGHTTP2 REQUIRED IMPORTED_TARGET libnghttp2)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

# Abseil's time zones, linked in because its soname differs between distributions too.
foreach(part time time_zone strings int128 raw_logging_internal base)
  find_library(ABSL_${part} NAMES libabsl_${part}.a absl_${part} REQUIRED)
  list(APPEND ABSL_TIME_ARCHIVES ${ABSL_${part}})
endforeach()

# glibc's allocator keeps more and more as work passes between threads, and is slower at it.
find_library(JEMALLOC NAMES libjemalloc_pic.a jemalloc REQUIRED)

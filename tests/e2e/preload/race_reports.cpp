// Linked into the program that is built with ThreadSanitizer. A test fails if it finds such a file.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" const char* __tsan_default_options() { return "log_path=/dev/shm/race"; }

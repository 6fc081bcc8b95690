// Built under the names of libraries that the shim needs at run time, so that the linker records
// those names. Before glibc 2.34 these functions are in libpthread and libdl, and linking them from
// today's libc would demand a version that an older image lacks.
extern "C" {
__attribute__((visibility("default"))) void dladdr() {}
__attribute__((visibility("default"))) void dlopen() {}
__attribute__((visibility("default"))) void dlsym() {}
__attribute__((visibility("default"))) void placeholder() __asm__("pthread_create");
void placeholder() {}
}

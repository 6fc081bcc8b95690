# Compiler and linker settings.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(SUBLET_HELPER_DIR ${PROJECT_BINARY_DIR}/lib/sublet)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  message(FATAL_ERROR "This g++ destroys temporaries inside co_await twice. "
                      "Use clang 19 or later; ./dev build picks it.")
endif()

set(CMAKE_CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/scripts/with-huge-pages)
find_program(CCACHE ccache)
if(CCACHE)
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER
       CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    -fPIC -fstack-protector-strong -ffunction-sections -fdata-sections
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
add_compile_definitions(_GLIBCXX_ASSERTIONS $<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

# Most of a file's time goes on templates that its neighbours use too, so a folder compiles several
# times faster as one unit. Without this, a change to one file compiles only that file.
option(SUBLET_UNITY "Compile each folder of src/ and tests/ as one unit" OFF)
function(compile_as_one_unit target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SUBLET_UNITY} UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# Sanitizers apply to what links this, and so not to the static programs that run inside pods.
set(SUBLET_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
add_library(sublet_options INTERFACE)
if(SUBLET_SANITIZE)
  target_compile_options(sublet_options INTERFACE -fsanitize=${SUBLET_SANITIZE}
                         -fno-sanitize-recover=all -fno-omit-frame-pointer
                         -fno-data-sections -fno-stack-protector
                         -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/unchecked.txt)
  target_link_options(sublet_options INTERFACE -fsanitize=${SUBLET_SANITIZE})
endif()

# The fuzzers link the same libraries as the sanitized tests, so that nothing is compiled twice. In
# any other program the sanitizer's runtime takes these calls, and does nothing.
function(guide_fuzzers_by target)
  if(SUBLET_SANITIZE MATCHES "address")
    string(JOIN "," kinds inline-8bit-counters pc-table ${ARGN})
    target_compile_options(${target} PRIVATE -fsanitize-coverage=${kinds}
                           -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/cmake/fuzz_coverage.txt)
  endif()
endfunction()

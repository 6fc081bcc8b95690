# One program holds every fuzzer. The few parsers of the upper layers are compiled into it, which
# takes less time than to instrument and link their libraries and all of control/ beneath them.
set(parsers src/agent/shares/door.cpp src/connectors/kubernetes/grpc_client.cpp
    src/connectors/kubernetes/protobuf.cpp src/gateway/replies.cpp src/gateway/shaping.cpp
    src/gateway/spool.cpp shim/ledger.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_executable(fuzzers ${sources} ${parsers})
compile_as_one_unit(fuzzers)
guide_fuzzers_by(fuzzers trace-cmp)
target_include_directories(fuzzers PRIVATE .. ${PROJECT_SOURCE_DIR}/shim)
target_precompile_headers(fuzzers REUSE_FROM sublet_host)
target_link_libraries(fuzzers PRIVATE sublet_planning CURL::libcurl)
target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzzers PROPERTIES OUTPUT_NAME fuzz
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz-bin)

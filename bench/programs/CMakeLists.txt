# Benchmarks that are programs. Like the tests, they find the helpers in ../lib/sublet.
add_executable(bench-shares EXCLUDE_FROM_ALL shares.cpp)
target_include_directories(bench-shares PRIVATE ${PROJECT_SOURCE_DIR}/sim)
target_link_libraries(bench-shares PRIVATE sublet_agent sim-driver)

add_executable(lend-shares EXCLUDE_FROM_ALL lend_shares.cpp)
target_link_libraries(lend-shares PRIVATE sublet_agent)

add_executable(usage-sender EXCLUDE_FROM_ALL usage_sender.cpp)
target_link_libraries(usage-sender PRIVATE sublet_net sublet_protocol)

add_executable(post-lines EXCLUDE_FROM_ALL post_lines.cpp)
target_link_libraries(post-lines PRIVATE sublet_net)

add_executable(stand-in-engine EXCLUDE_FROM_ALL stand_in_engine.cpp)
target_link_libraries(stand-in-engine PRIVATE sublet_host sublet_net)

add_executable(bench-packing EXCLUDE_FROM_ALL packing.cpp rivals.cpp)
target_link_libraries(bench-packing PRIVATE sublet_planning)

add_executable(bench-market EXCLUDE_FROM_ALL market.cpp)
target_link_libraries(bench-market PRIVATE sublet_control_capacity sublet_net)

add_executable(bench-fleet EXCLUDE_FROM_ALL fleet.cpp fleet_agents.cpp)
target_link_libraries(bench-fleet PRIVATE sublet_protocol OpenSSL::SSL)

set(programs bench-shares lend-shares usage-sender post-lines stand-in-engine bench-packing bench-market
             bench-fleet)
set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)

add_custom_target(benchmarks)
add_dependencies(benchmarks product ${programs})

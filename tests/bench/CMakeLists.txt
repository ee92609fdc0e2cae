# Benchmarks are built and run on request.
add_executable(NetworkBench EXCLUDE_FROM_ALL NetworkBench.cpp)
target_link_libraries(NetworkBench PRIVATE glovebox_guest glovebox_image glovebox_test_network glovebox_vm)
glovebox_target(NetworkBench PCH test)

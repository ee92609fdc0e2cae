# Benchmarks are built and run on request.
glovebox_library(bench_rig PCH test
    SOURCES Rig.cpp
    PUBLIC glovebox_client glovebox_test_support Qt6::Gui)
set_target_properties(glovebox_bench_rig PROPERTIES EXCLUDE_FROM_ALL ON)

add_executable(NetworkBench EXCLUDE_FROM_ALL NetworkBench.cpp TwoNetworks.cpp)
target_link_libraries(NetworkBench PRIVATE glovebox_bench_rig glovebox_sandbox glovebox_test_network)
glovebox_target(NetworkBench PCH test)

add_executable(RecordBench EXCLUDE_FROM_ALL RecordBench.cpp)
target_link_libraries(RecordBench PRIVATE glovebox_ocr glovebox_record glovebox_test_support)
glovebox_target(RecordBench PCH test)

add_executable(ExportBench EXCLUDE_FROM_ALL ExportBench.cpp)
target_link_libraries(ExportBench PRIVATE glovebox_record glovebox_test_support)
glovebox_target(ExportBench PCH test)

add_executable(OriginsBench EXCLUDE_FROM_ALL OriginsBench.cpp)
target_link_libraries(OriginsBench PRIVATE glovebox_gateway glovebox_test_support)
glovebox_target(OriginsBench PCH test)

add_executable(SpeedBench EXCLUDE_FROM_ALL BrowserRows.cpp LoopRows.cpp ScaleRows.cpp SpeedBench.cpp StartRows.cpp)
target_link_libraries(SpeedBench PRIVATE glovebox_bench_rig glovebox_gui glovebox_ocr glovebox_vm)
glovebox_target(SpeedBench PCH test)

add_executable(SessionsBench EXCLUDE_FROM_ALL SessionsBench.cpp)
target_link_libraries(SessionsBench PRIVATE glovebox_bench_rig glovebox_gui)
glovebox_target(SessionsBench PCH test)
add_dependencies(SessionsBench glovebox)

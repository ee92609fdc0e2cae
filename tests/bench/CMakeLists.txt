# Benchmarks are built and run on request.
add_executable(NetworkBench EXCLUDE_FROM_ALL NetworkBench.cpp)
target_link_libraries(NetworkBench PRIVATE glovebox_guest glovebox_image glovebox_test_network glovebox_vm)
glovebox_target(NetworkBench PCH test)

add_executable(RecordBench EXCLUDE_FROM_ALL RecordBench.cpp)
target_link_libraries(RecordBench PRIVATE glovebox_ocr glovebox_record glovebox_test_support)
glovebox_target(RecordBench PCH test)

add_executable(ExportBench EXCLUDE_FROM_ALL ExportBench.cpp)
target_link_libraries(ExportBench PRIVATE glovebox_record glovebox_test_support)
glovebox_target(ExportBench PCH test)

add_executable(SpeedBench EXCLUDE_FROM_ALL BrowserRows.cpp LoopRows.cpp Rig.cpp ScaleRows.cpp SpeedBench.cpp StartRows.cpp)
target_link_libraries(SpeedBench PRIVATE glovebox_gui glovebox_ocr glovebox_test_support glovebox_vm)
glovebox_target(SpeedBench PCH test)

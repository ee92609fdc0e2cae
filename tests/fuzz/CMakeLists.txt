glovebox_library(test_harnesses PCH test
    SOURCES DialectHarness.cpp FieldsHarness.cpp Harness.cpp HelperHarness.cpp HttpHarness.cpp ImportHarness.cpp
            IntentHarness.cpp Mutator.cpp PacketHarness.cpp PolicyHarness.cpp RfbHarness.cpp TlsHarness.cpp
    PUBLIC glovebox_test_support
    PRIVATE glovebox_exchange glovebox_keys glovebox_service OpenSSL::SSL)

glovebox_test(FuzzTest LINKS glovebox_test_harnesses)

# Of use only with the preset `sanitize`, which gives libFuzzer its coverage.
add_executable(Fuzzer EXCLUDE_FROM_ALL Fuzzer.cpp)
target_link_libraries(Fuzzer PRIVATE glovebox_test_harnesses)
target_link_options(Fuzzer PRIVATE -fsanitize=fuzzer)
glovebox_target(Fuzzer PCH test)

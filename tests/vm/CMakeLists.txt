add_subdirectory(guest)

glovebox_test(ApprovalTest LINKS glovebox_record)
glovebox_test(InputTest LINKS glovebox_action Qt6::Gui)
target_compile_definitions(InputTest PRIVATE GLOVEBOX_RECORDER="$<TARGET_FILE:record-input>")
glovebox_test(LifecycleTest)
glovebox_test(NetworkTest LINKS glovebox_test_network)
glovebox_test(TransferTest)

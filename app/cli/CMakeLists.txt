find_package(CLI11 REQUIRED)

add_subdirectory(confine)
add_subdirectory(doctor)

glovebox_program(glovebox glovebox_client glovebox_confine glovebox_doctor glovebox_exchange glovebox_http
                 glovebox_image glovebox_ipc glovebox_screen glovebox_vm CLI11::CLI11)
add_dependencies(glovebox glovebox-engine glovebox-ocr glovebox-sandbox)
qt_add_resources(glovebox demo PREFIX /demo BASE "${PROJECT_SOURCE_DIR}/resources/demo"
    FILES "${PROJECT_SOURCE_DIR}/resources/demo/policy.toml" "${PROJECT_SOURCE_DIR}/resources/demo/shop.html"
          "${PROJECT_SOURCE_DIR}/resources/demo/terminal.json")

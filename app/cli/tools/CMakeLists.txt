glovebox_program(glovebox-tools glovebox_cli glovebox_confine glovebox_doctor glovebox_eval glovebox_exchange
                 glovebox_http glovebox_image glovebox_ipc glovebox_models glovebox_screen glovebox_task glovebox_vm
                 glovebox_web PCH unoptimised)
qt_add_resources(glovebox-tools demo PREFIX /demo BASE "${PROJECT_SOURCE_DIR}/resources/demo"
    FILES "${PROJECT_SOURCE_DIR}/resources/demo/policy.toml" "${PROJECT_SOURCE_DIR}/resources/demo/shop.html"
          "${PROJECT_SOURCE_DIR}/resources/demo/terminal.json")
qt_add_resources(glovebox-tools unit PREFIX / BASE "${PROJECT_SOURCE_DIR}"
    FILES "${PROJECT_SOURCE_DIR}/installer/glovebox.service.in")

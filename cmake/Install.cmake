# What `cmake --install` puts under a prefix. The programs find each other by their shared folder, and the
# scenarios beside it. They have all else compiled in.
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(printed "${PROJECT_BINARY_DIR}/installer")
set(man_pages "${printed}/glovebox.1.gz" "${printed}/glovebox-gui.1.gz")

add_custom_command(OUTPUT ${man_pages} "${printed}/glovebox.bash" "${printed}/glovebox.fish" "${printed}/glovebox.zsh"
    COMMAND glovebox man > "${printed}/glovebox.1"
    COMMAND gzip --best --no-name --force "${printed}/glovebox.1"
    COMMAND gzip --best --no-name < "${PROJECT_SOURCE_DIR}/installer/glovebox-gui.1" > "${printed}/glovebox-gui.1.gz"
    COMMAND glovebox completion bash > "${printed}/glovebox.bash"
    COMMAND glovebox completion fish > "${printed}/glovebox.fish"
    COMMAND glovebox completion zsh > "${printed}/glovebox.zsh"
    DEPENDS glovebox glovebox-tools installer/glovebox-gui.1
    COMMENT "Printing the manual page and the completion scripts"
    VERBATIM)
add_custom_target(glovebox_shell_files ALL DEPENDS ${man_pages})

configure_file(cmake/InstallAtPrefix.cmake.in "${printed}/InstallAtPrefix.cmake" @ONLY)

install(TARGETS glovebox glovebox-engine glovebox-gui glovebox-ocr glovebox-runner glovebox-sandbox glovebox-tools)
install(SCRIPT "${printed}/InstallAtPrefix.cmake")
install(FILES ${man_pages} DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${printed}/glovebox.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME glovebox)
install(FILES "${printed}/glovebox.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
install(FILES installer/local.glovebox.Glovebox.metainfo.xml DESTINATION "${CMAKE_INSTALL_DATADIR}/metainfo")
install(FILES installer/mime.xml DESTINATION "${CMAKE_INSTALL_DATADIR}/mime/packages" RENAME glovebox.xml)
install(FILES resources/icons/glovebox.svg DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
install(FILES installer/application-x-glovebox-session.svg
        DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/mimetypes")

set(manual "${CMAKE_INSTALL_DATADIR}/doc/glovebox")
install(FILES README.md DESTINATION "${manual}")
install(DIRECTORY docs examples python DESTINATION "${manual}"
        REGEX "/(node_modules|__pycache__|build|[^/]*\\.egg-info|\\.npmrc)$" EXCLUDE)
install(DIRECTORY resources/demo resources/policies resources/rules DESTINATION "${manual}/resources"
        FILES_MATCHING PATTERN "*.toml")

install(DIRECTORY scenarios DESTINATION share/glovebox USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY python/glovebox DESTINATION share/glovebox/python PATTERN __pycache__ EXCLUDE)

install(SCRIPT cmake/RefreshDesktop.cmake CODE "glovebox_refresh_desktop(\"${CMAKE_INSTALL_DATADIR}\")")

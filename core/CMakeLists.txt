# The layers, from the bottom up. A library may use only those of earlier lines, and tests/unit/CMakeLists.txt links
# each one alone to show that it uses no more than it names.
set(layers
    "base"
    "action config passkey rpc screen transfer vault"
    "cdp guest models ocr policy pyautogui vm"
    "approval client elements http image record runner secrets settle"
    # Only in a sandbox's process: desktop, gateway, passwords. Only in the engine: hypervisor, keys.
    "desktop gateway hypervisor keys passwords reviewer writes"
    "card evaluation exchange ipc"
    "engine launch"
    "sandbox"
    "service")

set(below "")
foreach(layer IN LISTS layers)
    separate_arguments(layer)
    foreach(name IN LISTS layer)
        add_subdirectory(${name})
        get_target_property(used glovebox_${name} LINK_LIBRARIES)
        list(FILTER used INCLUDE REGEX "^glovebox_")
        list(REMOVE_ITEM used glovebox_settings glovebox_templates glovebox_jail_resource ${below})
        if(used)
            message(FATAL_ERROR "core/${name} may not use ${used}, which is not in a layer below it.")
        endif()
    endforeach()
    list(TRANSFORM layer PREPEND glovebox_)
    list(APPEND below ${layer})
endforeach()
set(GLOVEBOX_LIBRARIES ${below} PARENT_SCOPE)

add_subdirectory(base)
add_subdirectory(config)
add_subdirectory(rpc)

# Debian 12's GCC 12 destroys temporaries twice inside co_await (GCC bug 99576), so Clang is the default.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    find_program(GLOVEBOX_CLANG clang++-19)
    if(GLOVEBOX_CLANG)
        set(CMAKE_CXX_COMPILER "${GLOVEBOX_CLANG}")
    endif()
endif()

if(NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    find_program(GLOVEBOX_CCACHE ccache)
    if(GLOVEBOX_CCACHE)
        set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${GLOVEBOX_CCACHE}")
    endif()
endif()

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2" CACHE STRING "Flags for release builds")

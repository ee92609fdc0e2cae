find_package(Boost REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SLIRP REQUIRED IMPORTED_TARGET GLOBAL slirp)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

glovebox_library(network
    SOURCES Attempt.cpp Authority.cpp BlindSpots.cpp BodyCopy.cpp Confinement.cpp Connection.cpp Dialer.cpp Gate.cpp Gateway.cpp GuestRequest.cpp
            HostQuestions.cpp HttpHead.cpp HttpReader.cpp HttpRelay.cpp Inflater.cpp NameTable.cpp NetworkConfig.cpp NetworkHome.cpp
            OpenSsl.cpp
            PacketLink.cpp PacketStack.cpp Packets.cpp Refusal.cpp ReplyFilter.cpp RequestPipeline.cpp
            SecretGuard.cpp Secrets.cpp pages/PageLinks.cpp pages/PageScanner.cpp
            Socket.cpp TlsStream.cpp
    PUBLIC glovebox_policy glovebox_vault
    PRIVATE glovebox_config glovebox_rpc Boost::headers OpenSSL::SSL PkgConfig::SECCOMP PkgConfig::SLIRP Qt6::Network
            ZLIB::ZLIB)

find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 3.38 REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

glovebox_library(record
    SOURCES Chain.cpp Database.cpp Event.cpp Pictures.cpp RecordSettings.cpp Schema.cpp SearchIndex.cpp SessionLog.cpp
            SessionReader.cpp SessionScreens.cpp SessionStore.cpp SessionWriter.cpp SigningKey.cpp StateFiles.cpp
            EventRedactor.cpp Redaction.cpp ScreenIndexer.cpp SecretSpotter.cpp SecretText.cpp Stills.cpp Tiles.cpp
            PasswordText.cpp Sealing.cpp SearchText.cpp Verification.cpp
    PUBLIC glovebox_base glovebox_vault Qt6::Gui
    PRIVATE glovebox_config glovebox_ocr OpenSSL::Crypto PkgConfig::ZSTD SQLite::SQLite3)

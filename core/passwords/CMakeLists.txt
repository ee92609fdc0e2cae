glovebox_library(passwords
    SOURCES Bullets.cpp CommandPasswords.cpp Concealment.cpp PasswordWatch.cpp SilentPrompt.cpp Typing.cpp
    PUBLIC glovebox_record
    PRIVATE glovebox_desktop glovebox_ocr glovebox_policy)

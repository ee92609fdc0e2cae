glovebox_library(pyautogui
    PUBLIC glovebox_action)

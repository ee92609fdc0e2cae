pkg_check_modules(TESSERACT REQUIRED IMPORTED_TARGET GLOBAL tesseract>=5 tesseract<6)

glovebox_program(glovebox-ocr glovebox_rpc PkgConfig::TESSERACT)

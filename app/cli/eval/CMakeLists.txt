glovebox_library(eval PCH unoptimised
    PUBLIC glovebox_cli glovebox_evaluation
    PRIVATE glovebox_image)

# As in an installation, where the programs find these beside their own folder.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/glovebox")
foreach(folder IN ITEMS python scenarios)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/glovebox/${folder}" SYMBOLIC)
endforeach()

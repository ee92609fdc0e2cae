glovebox_library(image
    PUBLIC glovebox_base
    PRIVATE glovebox_config glovebox_templates glovebox_vm)

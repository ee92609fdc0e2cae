glovebox_library(evaluation PCH unoptimised
    PUBLIC glovebox_approval glovebox_record
    PRIVATE glovebox_config)
qt_add_resources(glovebox_evaluation evaluation_report PREFIX /evaluation BASE report FILES report/page.css)

glovebox_library(exchange
    SOURCES AtifImport.cpp Bundle.cpp Har.cpp Import.cpp JsonLines.cpp OsWorldImport.cpp PolicyReplay.cpp PyAutoGui.cpp
            PythonCalls.cpp Report.cpp ReportEntries.cpp ReportSummary.cpp RerunPlan.cpp ScreenDifference.cpp Story.cpp
            ToolCalls.cpp TrafficReplay.cpp Trajectory.cpp TrajectoryExport.cpp Video.cpp
            ReportWrites.cpp
    PUBLIC glovebox_ocr glovebox_sandbox glovebox_writes)
set(icon "${PROJECT_SOURCE_DIR}/resources/icons/glovebox.svg")
set_source_files_properties("${icon}" PROPERTIES QT_RESOURCE_ALIAS glovebox.svg)
qt_add_resources(glovebox_exchange report PREFIX /report FILES report.css "${icon}")

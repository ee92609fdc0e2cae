#include "ImportFindings.h"

#include "image/SavedTemplates.h"
#include "vm/Firmware.h"

namespace glovebox {

void addImportFindings(QJsonArray &findings, const Home &home)
{
    const SavedTemplates saved(home);
    for (const QString &name : saved.names()) {
        const auto hardware = saved.hardwareOf(name);
        if (!hardware)
            continue;
        const auto add = [&](const QString &status, const QString &detail, const QString &remedy) {
            findings +=
                QJsonObject{{"check", "imported " + name}, {"status", status}, {"detail", detail}, {"remedy", remedy}};
        };
        if (const auto firmware = Firmware::find(*hardware); !firmware)
            add("missing", "It cannot start.", firmware.error().message);
        // Nothing on the host looks inside the disk.
        add("note",
            "Unless its guest has the certificate, HTTPS fails. Unless it has the helper, so do exec, cp, the "
            "clipboard, the shell and editor tools, and typing beyond a US keyboard.",
            "`glovebox template kit FOLDER` writes both. Run its install.sh in the guest, then `glovebox template "
            "save`.");
    }
}

} // namespace glovebox

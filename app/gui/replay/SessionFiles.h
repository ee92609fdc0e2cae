#pragma once

#include <QCoreApplication>

#include <functional>

class QWidget;

namespace glovebox {

class Banner;

/// The dialogs that choose a session file, and that write a session in another format.
class SessionFiles {
    Q_DECLARE_TR_FUNCTIONS(glovebox::SessionFiles)

public:
    static void choose(QWidget *parent, const QString &folder, const std::function<void(const QString &)> &onChosen);
    /// Asks for a name and a format, and has `program`, the `glovebox` command, write it.
    static void exportAs(QWidget *parent, const QString &program, const QString &session, Banner *outcome);
};

} // namespace glovebox

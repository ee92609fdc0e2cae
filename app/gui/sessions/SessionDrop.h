#pragma once

#include "Surroundings.h"

#include <QObject>

class QMimeData;

namespace glovebox {

/// Replays one file, compares two, or shows an evaluation's folder.
void openSessions(const Installation &installation, const QStringList &paths);

/// Empty unless all that is dragged are files of this machine.
QStringList localPaths(const QMimeData &dragged);

/// By its first bytes, whatever its name.
bool isSessionFile(const QString &path);

/// Opens the one or two session files that are dropped on a window.
class SessionDrop : public QObject {
public:
    SessionDrop(QWidget *window, Installation installation);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    Installation m_installation;
};

} // namespace glovebox

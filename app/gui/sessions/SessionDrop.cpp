#include "sessions/SessionDrop.h"

#include "evaluation/EvaluationWindow.h"
#include "record/Event.h"
#include "replay/CompareWindow.h"
#include "replay/ReplayWindow.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QtEndian>

namespace glovebox {

void openSessions(const Installation &installation, const QStringList &paths)
{
    if (paths.size() == 1 && QFileInfo(paths.first()).isDir())
        (new EvaluationWindow(installation, paths.first()))->show();
    else if (paths.size() == 1)
        (new ReplayWindow(installation, paths.first()))->show();
    else
        (new CompareWindow(paths.first(), paths.last()))->show();
}

QStringList localPaths(const QMimeData &dragged)
{
    QStringList paths;
    for (const QUrl &url : dragged.urls()) {
        if (!url.isLocalFile())
            return {};
        paths += url.toLocalFile();
    }
    return paths;
}

bool isSessionFile(const QString &path)
{
    constexpr qsizetype applicationIdOffset = 68;
    constexpr qsizetype headSize = applicationIdOffset + sizeof(qint32);
    // Opening a pipe would block.
    QFile file(path);
    const QByteArray head = QFileInfo(path).isFile() && file.open(QFile::ReadOnly) ? file.read(headSize) : QByteArray();
    return head.size() == headSize && head.startsWith("SQLite format 3") &&
           qFromBigEndian<qint32>(head.constData() + applicationIdOffset) == sessionApplicationId;
}

SessionDrop::SessionDrop(QWidget *window, Installation installation)
    : QObject(window), m_installation(std::move(installation))
{
    window->setAcceptDrops(true);
    window->installEventFilter(this);
}

bool SessionDrop::eventFilter(QObject *, QEvent *event)
{
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove && event->type() != QEvent::Drop)
        return false;
    auto *drop = static_cast<QDropEvent *>(event);
    // Any file is taken, so that its window can say why it is no session.
    const QStringList paths = localPaths(*drop->mimeData());
    if (paths.isEmpty() || paths.size() > 2)
        return false;
    // Never a move, after which a file manager would delete the original.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    if (event->type() == QEvent::Drop)
        openSessions(m_installation, paths);
    return true;
}

} // namespace glovebox

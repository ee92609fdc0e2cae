#pragma once

#include "base/Home.h"
#include "record/SessionLog.h"

#include <QProcess>
#include <QTimer>

namespace glovebox {

/// The engine's side of the folder of sessions: it starts their logs, signed and capped, and has their screens read.
class Archivist : public QObject {
    Q_OBJECT

public:
    explicit Archivist(Home home);
    ~Archivist() override;

    Task<Result<std::shared_ptr<SessionLog>>> startLog(QString id);

    /// Seals the passwords in a running session, and takes what it held before out of the search index.
    Task<> conceal(QString id, std::shared_ptr<SessionLog> log, Concealer concealer);

    /// Soon, in one process of the lowest priority that all sandboxes share, and that ends when it has nothing to do.
    void readScreensSoon();

private:
    void startReader();

    Home m_home;
    std::optional<SigningKey> m_key;
    QTimer m_readingDelay;
    QProcess m_reader;
    Worker m_worker;
    /// Apart, since it may wait long for the index.
    Worker m_indexWorker;
};

} // namespace glovebox

#pragma once

#include "base/Home.h"

#include <QProcess>
#include <QTimer>

namespace glovebox {

/// Has the sessions' screens read, in one process of the lowest priority that ends when it has nothing to do.
class IndexerProcess : public QObject {
public:
    explicit IndexerProcess(const Home &home);

    void startSoon(std::chrono::milliseconds delay);

private:
    QTimer m_delay;
    QProcess m_process;
};

} // namespace glovebox

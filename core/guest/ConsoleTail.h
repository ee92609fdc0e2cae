#pragma once

#include <QLocalSocket>

#include <memory>

namespace glovebox {

/// Keeps the end of a guest's serial console, to explain a failed start.
class ConsoleTail {
public:
    explicit ConsoleTail(std::unique_ptr<QLocalSocket> socket);

    /// The last lines, safe to show.
    QString text() const;

private:
    QByteArray m_tail;
    std::unique_ptr<QLocalSocket> m_socket;
};

} // namespace glovebox

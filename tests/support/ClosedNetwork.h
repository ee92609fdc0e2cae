#pragma once

#include "gateway/packets/NameTable.h"

#include <QUdpSocket>

namespace glovebox::test {

/// Moves this process, and all that it starts, into a network that has loopback and nothing else, and whose resolver
/// is at 127.0.0.1. Call it before any thread starts. A failure ends the program.
void enterClosedNetwork();

/// That resolver. It says that every name is 127.0.0.1, and keeps what it was asked.
class StandInResolver {
public:
    StandInResolver();

    const QStringList &askedNames() const { return m_asked; }

private:
    void answer();

    QUdpSocket m_socket;
    NameTable m_names;
    QStringList m_asked;
};

} // namespace glovebox::test

#pragma once

#include "base/Home.h"
#include "transfer/FileTree.h"

namespace glovebox {

/// The safety copy of one sandbox's downloads, in the state folder. It outlasts the sandbox only if the policy wants a
/// person's yes that nobody could give, or if the program that collects them died too.
class HeldDownloads {
public:
    struct Copy {
        /// What --output named.
        QString folder;
        FileTree tree;
    };

    HeldDownloads(Home home, QString sandbox) : m_home(std::move(home)), m_sandbox(std::move(sandbox)) {}
    static QStringList sandboxesIn(const Home &home);

    bool exists() const;
    Result<> store(const QString &folder, const QByteArray &packedTree) const;
    Result<Copy> read() const;
    void remove() const;

private:
    QString path() const;

    Home m_home;
    QString m_sandbox;
};

} // namespace glovebox

#pragma once

#include <QString>

#include <vector>

namespace glovebox {

/// Files and folders that are removed, the last first, unless keep() is called. That happens when this goes, and also
/// when Ctrl+C, SIGTERM or a hang-up ends a process that does not handle them. A folder goes only if it is empty by
/// then.
class Unfinished {
public:
    Unfinished();
    ~Unfinished();
    Unfinished(const Unfinished &) = delete;
    Unfinished &operator=(const Unfinished &) = delete;

    /// Call it before making the file. One that is there already is not ours to remove.
    void expect(const QString &path);
    /// The same for a folder, and for those above it.
    void expectFolder(const QString &path);
    /// For one that has just been made.
    void adopt(const QString &path);
    void keep();

private:
    static void endBySignal(int number);
    void removeAll() const;

    std::vector<QByteArray> m_paths;
    Unfinished *m_earlier = nullptr;
};

} // namespace glovebox

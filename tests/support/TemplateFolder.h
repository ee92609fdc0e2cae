#pragma once

#include "base/Files.h"
#include "base/Home.h"

#include <QDir>
#include <QTemporaryDir>

namespace glovebox::test {

/// Writes a file, and the folders above it, among a home's templates.
inline void putTemplateFile(const Home &home, const QString &path, const QByteArray &content)
{
    const QFileInfo file(home.templates() + '/' + path);
    if (!QDir().mkpath(file.path()) || !writeFile(file.filePath(), content))
        qFatal("Cannot write a template's file.");
}

/// A temporary home for a user's own templates.
class TemplateFolder {
public:
    Home home() const { return Home::under(m_folder.path()); }
    void put(const QString &path, const QByteArray &content) const { putTemplateFile(home(), path, content); }

private:
    QTemporaryDir m_folder;
};

} // namespace glovebox::test

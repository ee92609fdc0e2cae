#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <QMap>

#include <vector>

namespace glovebox {

/// An entry under a template's files/.
struct TemplateFile {
    enum class Kind { File, Program, Folder, Link };

    QString path; ///< In the guest, without the leading slash.
    Kind kind = Kind::File;
    QString source;                     ///< The file to copy, or where a link points.
    std::optional<QByteArray> repaired; ///< In place of the source, for a script saved with CRLF or a byte order mark.
};

/// What a template chooses for its system. Each is empty where it is left to the template that it extends.
struct SystemChoices {
    std::optional<qint64> debian;
    std::optional<QString> keyboard;
    std::optional<QString> language;
    std::optional<QString> timezone;
    std::optional<bool> root;
};

/// One folder of vm-templates/, or of the user's own.
struct Template {
    QString name;
    QString description;
    QString extends; ///< Empty for `minimal` alone.
    bool builtIn = false;
    QStringList packages;
    QStringList start;
    QStringList services;
    SystemChoices system;
    std::optional<bool> startsFromMemory;
    QMap<QString, QString> environment;
    std::vector<TemplateFile> files; ///< Sorted, so a folder comes before what it holds.
    QByteArray setupScript;
    bool setupNeedsNetwork = false;
};

QStringList builtInTemplateNames();
/// Those that are in use in this home. `browser` came later than users' own templates, and gives way to one of its
/// name.
QStringList builtInTemplateNames(const Home &home);
/// Every folder among the user's templates, whether or not it loads.
QStringList userTemplateNames(const Home &home);

/// NotFound, with the known names, unless there is such a template.
Result<> checkTemplateName(const Home &home, const QString &name, const QStringList &alsoKnown = {});
Result<Template> loadTemplate(const Home &home, const QString &name);

/// A file of vm-templates/ that is compiled in.
QByteArray builtInFile(const QString &name);

} // namespace glovebox

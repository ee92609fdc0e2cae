#include "policy/PolicyDocument.h"

#include "base/Files.h"
#include "policy/PolicyChain.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>

namespace glovebox {

namespace {

constexpr auto starterPolicy = R"toml(# What this file does not say comes from the policy that it extends.
extends = "%1"

[network]
# default = "deny"
# allow = ["example.com", "*.example.org"]

[limits]
# lifetime = "1h"

# The first rule that matches decides, and this file's rules come first.
# [[rule]]
# name = "no-force-push"
# on = "command"    # or click, type, key, request, clipboard, file
# match = 'git push .*--force'
# verdict = "deny"  # or allow, ask
)toml";

} // namespace

PolicyDocument PolicyDocument::extending(const QString &builtInPolicy)
{
    return fromBytes({}, formatted(starterPolicy, builtInPolicy).toUtf8()).value();
}

Result<PolicyDocument> PolicyDocument::fromBytes(const QString &path, const QByteArray &bytes)
{
    // Qt starts a new line at these, and TOML does not: the rest of a comment would look like a setting.
    static const QRegularExpression falseLineEnd(R"([\x{2028}\x{2029}\x{fdd0}\x{fdd1}])");
    const auto text = decodeText(bytes);
    if (!text)
        return within(visibleText(path), text.error());
    if (const qsizetype place = text->indexOf(falseLineEnd); place >= 0) {
        return badInput(QCoreApplication::translate("glovebox::PolicyDocument",
                                                    "%1: Line %2 has the character U+%3, which would look like the end "
                                                    "of a line and is none. Remove it in another editor."),
                        visibleText(path), text->left(place).count('\n') + 1,
                        QString::number(text->at(place).unicode(), 16).toUpper());
    }
    PolicyDocument document;
    document.m_path = path;
    document.m_bytes = bytes;
    document.m_text = *text;
    return document;
}

Result<PolicyDocument> PolicyDocument::open(const QString &path)
{
    GB_TRY(checkIsNoStream(path));
    GB_LET(const QByteArray bytes, readFile(path, largestPolicyFile));
    return fromBytes(QFileInfo(path).absoluteFilePath(), bytes);
}

Result<PolicyDocument> PolicyDocument::saved(const QString &text, const QString &path, IfChanged ifChanged) const
{
    const QByteArray bytes = QString(text).replace('\n', m_bytes.contains('\r') ? "\r\n" : "\n").toUtf8();
    if (bytes.size() > largestPolicyFile)
        return badInput(tr("A policy has at most %1."), describeSize(largestPolicyFile));
    GB_TRY(checkIsNoStream(path));
    GB_LET(PolicyDocument document, fromBytes(QFileInfo(path).absoluteFilePath(), bytes));
    if (ifChanged == IfChanged::Refuse && QFileInfo(path) == QFileInfo(m_path) && QFileInfo::exists(path) &&
        readFile(path, largestPolicyFile).value_or(QByteArray("\0", 1)) != m_bytes)
        return failure(ErrorKind::Refused, tr("Something else has changed %1."), visibleText(path));

    // Not writeFile(), which writes in place where it cannot replace.
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
        return failure(tr("Cannot write %1: %2."), visibleText(path), file.errorString());
    return document;
}

QString PolicyDocument::origin() const
{
    return m_path.isEmpty() ? QDir::home().filePath("policy.toml") : m_path;
}

} // namespace glovebox

#include "base/Files.h"

#include "base/Decoding.h"
#include "base/OutputFile.h"
#include "base/Units.h"

#include <QDir>
#include <QFile>
#include <QResource>
#include <QStringDecoder>

namespace glovebox {

Result<QByteArray> readFile(const QString &path, qint64 limit)
{
    QFile file(path);
    if (QFileInfo(path).isDir())
        return badInput("%1 is a folder, not a file.", visibleText(path));
    if (!file.open(QIODevice::ReadOnly)) {
        return failure(file.exists() ? ErrorKind::Failed : ErrorKind::NotFound, "Cannot read %1: %2.",
                       visibleText(path), file.errorString());
    }
    QByteArray content;
    while (content.size() <= limit) {
        const QByteArray part = file.read(MiB);
        if (file.error() != QFile::NoError)
            return failure("Cannot read %1: %2.", visibleText(path), file.errorString());
        if (part.isEmpty())
            return content;
        content += part;
    }
    return badInput("%1 is larger than the limit of %2.", visibleText(path), describeSize(limit));
}

QByteArray resourceBytes(const QString &path)
{
    return QResource(path).uncompressedData();
}

Result<QString> decodeText(const QByteArray &bytes)
{
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
                           QStringConverter::Flag::Stateless);
    QString text = withPlainLineEnds(decoder(bytes));
    const qsizetype unreadable = decoder.hasError() ? text.indexOf(QChar::ReplacementCharacter) : text.indexOf(u'\0');
    if (decoder.hasError() || unreadable >= 0)
        return badInput("Line %1 is not UTF-8 text. Save the file as UTF-8.", text.left(unreadable).count('\n') + 1);
    return text;
}

Result<> writeFile(const QString &path, const QByteArray &content)
{
    OutputFile file(path == "-" ? "./-" : path);
    file.write(content);
    return file.finish();
}

Result<> makePrivateFolder(const QString &path)
{
    if (!QDir().mkpath(path) || !QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner))
        return systemFailure(formatted("Cannot make the folder %1", visibleText(path)));
    return {};
}

} // namespace glovebox

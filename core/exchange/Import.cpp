#include "exchange/Import.h"

#include "base/Files.h"
#include "base/Json.h"

#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>

namespace glovebox {

namespace {

Result<QString> trajectoryFileIn(const QString &folder)
{
    for (const char *name : {"traj.jsonl", "trajectory.json", "agent/trajectory.json"}) {
        if (QDir(folder).exists(name))
            return name;
    }
    return badInput("The folder %1 holds no traj.jsonl or trajectory.json.", visibleText(folder));
}

Result<QString> trajectoryFormatOf(const QString &text)
{
    static const QRegularExpression atif(R"("schema_version"\s*:\s*"\s*ATIF)",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression osWorld(R"re("(step_num|screenshot_file|action_timestamp|initial_state)"\s*:)re");
    static const QRegularExpression ownLines(R"re("kind"\s*:\s*"session\.started")re");
    if (text.contains(atif))
        return "atif";
    static const QRegularExpression version(R"("schema_version"\s*:)");
    static const QRegularExpression steps(R"("steps"\s*:\s*\[)");
    if (text.contains(osWorld) && !(text.contains(version) && text.contains(steps)))
        return "osworld";
    if (text.contains(version) || text.contains(steps))
        return "atif";
    if (text.trimmed().isEmpty())
        return badInput("It is empty.");
    if (text.contains(ownLines))
        return badInput("JSON Lines lack a session's pictures and signature. Import the session file itself.");
    return badInput("It is not a session file, an ATIF trajectory or OSWorld's traj.jsonl.");
}

/// Parsed, a value takes up to thirty times the memory of its text, so they are counted first.
Result<> checkValueCount(const QString &json)
{
    constexpr qint64 maxContainers = 1'000'000;
    constexpr qint64 maxValues = 8'000'000;
    qint64 containers = 0;
    qint64 values = 0;
    bool inString = false;
    for (qsizetype at = 0; at < json.size() && containers <= maxContainers && values <= maxValues; ++at) {
        const char16_t c = json[at].unicode();
        at += inString && c == '\\' ? 1 : 0;
        inString = c != '\n' && inString != (c == '"');
        containers += !inString && (c == '{' || c == '[') ? 1 : 0;
        values += !inString && (c == ',' || c == ':') ? 1 : 0;
    }
    if (containers > maxContainers || values > maxValues) {
        return badInput("A trajectory has at most %1 steps, %2 JSON objects and lists, and %3 values.",
                        maxTrajectorySteps, maxContainers, maxValues);
    }
    return {};
}

QByteArray withoutPythonNumbers(const QByteArray &json)
{
    QByteArray plain;
    plain.reserve(json.size());
    bool inString = false;
    for (qsizetype at = 0; at < json.size(); ++at) {
        const QByteArrayView rest = QByteArrayView(json).sliced(at);
        const qsizetype word = inString                       ? 0
                               : rest.startsWith("NaN")       ? 3
                               : rest.startsWith("Infinity")  ? 8
                               : rest.startsWith("-Infinity") ? 9
                                                              : 0;
        if (word > 0) {
            plain += "null";
            at += word - 1;
        } else if (inString && rest.front() == '\\') {
            plain += json.mid(at++, 2);
        } else {
            inString = inString != (rest.front() == '"');
            plain += rest.front();
        }
    }
    return plain;
}

Result<Trajectory> readTrajectoryText(const QByteArray &bytes, const QString &folder, QString format, bool withPictures)
{
    for (const char *magic : {"\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ"}) {
        if (bytes.startsWith(magic))
            return badInput("It is compressed. Unpack it first.");
    }
    GB_LET(const QString text, decodeText(bytes));
    if (format.isEmpty()) {
        GB_LET(format, trajectoryFormatOf(text));
    }
    GB_TRY(checkValueCount(text));
    Trajectory trajectory(format, folder, withPictures);
    GB_TRY(format == "atif" ? readAtif(text, trajectory) : readOsWorld(text, trajectory));
    return trajectory;
}

} // namespace

Result<QJsonValue> parseWrittenJson(const QString &untrusted, qsizetype firstLine)
{
    const QByteArray json = withoutPythonNumbers(untrusted.toUtf8());
    auto value = parseJson(json);
    if (value || !value.error().message.startsWith("Malformed"))
        return value;
    QJsonParseError error;
    QJsonDocument::fromJson(json, &error);
    const QByteArray read = json.left(error.offset).trimmed();
    const QByteArray near = json.mid(std::max(read.lastIndexOf('\n') + 1, read.size() - 20), 40).simplified();
    return badInput("Line %1 is not valid JSON near %2: %3.", firstLine + read.count('\n'), inQuotes(near),
                    error.errorString());
}

Result<Trajectory> readTrajectory(const QString &path, const QString &format, bool withPictures)
{
    QString file = path;
    QByteArray bytes;
    if (QFileInfo(path).isDir()) {
        GB_LET(const QString name, trajectoryFileIn(path));
        GB_LET(bytes, Bundle(path).read(name, largestTrajectoryFile));
        file = QDir(path).filePath(name);
    } else {
        GB_LET(bytes, readFile(path, largestTrajectoryFile));
    }
    auto trajectory = readTrajectoryText(bytes, QFileInfo(file).absolutePath(), format, withPictures);
    if (!trajectory)
        return within(visibleText(file), trajectory.error());
    return trajectory;
}

} // namespace glovebox

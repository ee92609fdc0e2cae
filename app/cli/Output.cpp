#include "Output.h"

#include "base/InertJson.h"

#include <QDateTime>

#include <unistd.h>

namespace glovebox {

namespace {

constexpr auto clearLine = "\r\x1b[K";

QByteArray terminalLine(const QString &text)
{
    return visibleText(text, LineBreaks::Keep).toUtf8() + '\n';
}

} // namespace

void printLine(const QString &text)
{
    printBytes(terminalLine(text));
}

void printNote(const QString &text)
{
    printBytes(terminalLine(text), stderr);
}

void printError(const QString &text)
{
    printNote("glovebox: " + text);
}

void printJson(const QJsonValue &value)
{
    printBytes(toInertJson(value) + '\n');
}

void printBytes(const QByteArray &bytes, FILE *stream)
{
    fwrite(bytes.constData(), 1, bytes.size(), stream);
    fflush(stream);
}

void GuestOutput::write(const QByteArray &untrusted)
{
    if (!isatty(fileno(m_stream))) {
        printBytes(untrusted, m_stream);
        return;
    }
    QStringList columns = QString(m_decoder(untrusted)).replace("\r\n", "\n").split('\t');
    for (QString &column : columns)
        column = visibleText(column, LineBreaks::Keep);
    printBytes(columns.join('\t').toUtf8(), m_stream);
}

void Table::print(const QJsonArray &items, bool json) const
{
    // Written at once, since there may be thousands of rows.
    QByteArray lines;
    if (json) {
        for (const auto &item : items)
            lines += toInertJson(item) + '\n';
        printBytes(lines);
        return;
    }
    if (items.isEmpty()) {
        printNote(whenEmpty);
        return;
    }
    QList<QStringList> rows{headings};
    for (const auto &item : items)
        rows.append(row(item.toObject()));
    std::vector<qsizetype> widths(headings.size());
    for (QStringList &cells : rows) {
        size_t column = 0;
        for (QString &cell : cells) {
            cell = visibleText(cell);
            widths[column] = std::max(widths[column], cell.size());
            ++column;
        }
    }
    for (const QStringList &cells : std::as_const(rows)) {
        QString line;
        size_t column = 0;
        for (const QString &cell : cells)
            line += cell.leftJustified(widths[column++] + 2);
        lines += line.trimmed().toUtf8() + '\n';
    }
    printBytes(lines);
}

QString localTime(const QJsonValue &time, const QString &format)
{
    return QDateTime::fromString(time.toString(), Qt::ISODateWithMs).toLocalTime().toString(format);
}

ProgressLine::~ProgressLine()
{
    if (!m_step.isEmpty() && isatty(STDERR_FILENO))
        printBytes(clearLine, stderr);
}

void ProgressLine::show(const Message &update)
{
    const QString step = update.json["step"].toString();
    const int percent = static_cast<int>(update.json["fraction"].toDouble() * 100);
    const QString line = percent > 0 && percent < 100 ? formatted("%1 (%2%)", step, percent) : step;
    if (isatty(STDERR_FILENO))
        printBytes(clearLine + visibleText(elided(line, 78)).toUtf8(), stderr);
    else if (step != m_step || percent / 10 != m_percent / 10)
        printNote(line);
    m_step = step;
    m_percent = percent;
}

} // namespace glovebox

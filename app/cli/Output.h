#pragma once

#include "rpc/Message.h"

#include <QJsonArray>
#include <QStringDecoder>
#include <QStringList>

#include <cstdio>
#include <functional>

namespace glovebox {

// Everything here but printBytes() spells out control characters, so no one else's text can drive the terminal.

void printLine(const QString &text);
/// To standard error.
void printNote(const QString &text);
void printError(const QString &text);
void printJson(const QJsonValue &value);
void printBytes(const QByteArray &bytes, FILE *stream = stdout);

/// A pipe or a file gets the guest's bytes as they are. A terminal gets them as text, since it would obey escapes.
class GuestOutput {
public:
    explicit GuestOutput(FILE *stream) : m_stream(stream) {}

    void write(const QByteArray &untrusted);

private:
    FILE *m_stream;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
};

/// With `json`, a line for each item; otherwise aligned columns, or the note `whenEmpty`.
struct Table {
    QStringList headings;
    std::function<QStringList(const QJsonObject &)> row;
    QString whenEmpty;

    void print(const QJsonArray &items, bool json) const;
};

/// An ISO time as the local date and time.
QString localTime(const QJsonValue &time, const QString &format = "yyyy-MM-dd HH:mm");

/// Shows {"step", "fraction"} updates on standard error: one changing line on a terminal, else a line for each step.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine();
    ProgressLine(const ProgressLine &) = delete;
    ProgressLine &operator=(const ProgressLine &) = delete;

    void show(const Message &update);

private:
    QString m_step;
    int m_percent = 0;
};

} // namespace glovebox

#pragma once

#include "gateway/origins/TextMemory.h"
#include "gateway/pipeline/GuestRequest.h"

#include <QJsonArray>
#include <QSet>

namespace glovebox {

/// The operator's words. What they hold is the agent's to use anywhere.
class TaskText {
public:
    TaskText() = default;
    explicit TaskText(const QString &task);

    const QString &text() const { return m_text; }
    bool names(const QString &host) const;
    /// `words` are those of the mark. The task may have them in any order.
    bool gives(const TextMark &mark, QStringView words) const;

private:
    QString m_text;
    QSet<quint64> m_marks;
    QSet<quint64> m_words;
};

/// Where the text of one request comes from.
struct Trace {
    /// The other sites, or "copied-in files", whose text it would take to a site that has not had it.
    QStringList carriedFrom;
    /// For its card and the log. docs/reference/operator-protocol.md describes them as `origins`.
    QJsonArray notes;
};

/// `mayBeAPages` is false during a command, whose program can claim to be any page.
Trace traceOf(const GuestRequest &request, bool mayBeAPages, const TextMemory &memory, const TaskText &task);

} // namespace glovebox

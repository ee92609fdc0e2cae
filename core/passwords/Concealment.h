#pragma once

#include "passwords/Typing.h"
#include "record/Event.h"
#include "record/PasswordText.h"

#include <QSet>

namespace glovebox {

/// A Concealer, for what is known of a session's passwords at one time.
class Concealment {
public:
    /// The actions of a span are hidden whole, unless a single one holds a password that can be taken out of it.
    Concealment(QStringList passwords, QList<TypedSpan> spans);

    QStringList operator()(Event &event);

private:
    enum class Source { Written, Read, Structure };

    void followAction(Event &event);
    QString hide(const QString &text, Source source);
    QJsonValue hide(const QJsonValue &value, Source source, const QStringList &structuralKeys);

    QStringList m_texts;
    /// Made from `m_texts` on the thread that needs them.
    std::vector<PasswordText> m_passwords;
    QList<TypedSpan> m_spans;
    QStringList m_met;
    /// Of a password that is being typed in pieces. A page may send each on.
    QStringList m_fragments;
    int m_actionsSincePiece = 0;
    /// The rules are given the whole line so far with each key.
    bool m_lineHasPassword = false;
    QSet<qint64> m_hiddenWhole;
    QSet<qint64> m_changed;
};

} // namespace glovebox

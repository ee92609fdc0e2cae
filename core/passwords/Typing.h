#pragma once

#include "action/Keys.h"

#include <QJsonObject>
#include <QSet>

#include <deque>

namespace glovebox {

/// The actions that typed one password.
struct TypedSpan {
    QString password;
    qint64 first = 0;
    qint64 last = 0;
    /// What each of them added, and what stood in the field after each.
    QStringList fragments;

    bool operator==(const TypedSpan &) const = default;
};

/// What was typed into one place, until a click, Tab, Return or a shortcut.
struct FieldEntry {
    qint64 number = 0;
    QString text;
    /// The action that typed each character.
    QList<qint64> actions;
    /// Corrections included.
    qint64 first = 0;
    qint64 last = 0;
    bool isOpen = true;
    bool endsWithReturn = false;
    /// As it was before each correction.
    QStringList drafts;

    TypedSpan span() const;
};

/// Whether a recorded gesture puts characters into a field.
bool typesCharacters(const QJsonObject &gesture);

/// The latest that an agent has typed, by text or key by key, and corrected.
class Typing {
public:
    /// Returns the numbers of the entries that the action added to or ended.
    QList<qint64> follow(qint64 action, const QJsonArray &gestures);
    /// The action was not performed after all.
    void takeBack(qint64 action);

    /// Null once it is forgotten.
    FieldEntry *entry(qint64 number);
    /// Where `text` was typed, also across clicks. A very short one counts only as a whole entry.
    QList<TypedSpan> find(const QString &text) const;

private:
    void press(const QJsonObject &gesture, qint64 action);
    void add(const QString &text, qint64 action);
    void erase(qint64 action);
    void end(bool withReturn = false);
    FieldEntry *openEntry();

    std::deque<FieldEntry> m_entries;
    qint64 m_count = 0;
    QSet<qint64> m_touched;
    Chord m_held;
    QString m_clipboard;
};

} // namespace glovebox

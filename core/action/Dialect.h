#pragma once

#include "action/Call.h"
#include "action/Viewport.h"

#include <QJsonArray>
#include <QJsonValue>

namespace glovebox {

/// One vendor's wire format. An "item" is one tool call as that vendor's model wrote it.
struct Dialect {
    QString name;
    /// Whether an item in a list is a call, rather than prose or reasoning.
    bool (*isCall)(const QJsonObject &item);
    Call (*parse)(const QJsonObject &item, const Viewport &viewport);
    /// The reply to the item, then any further items that the model should see.
    QJsonArray (*reply)(const QJsonObject &item, const Outcome &outcome);
    bool takesOnlyPng = false;
};

Dialect anthropicDialect();
Dialect openAiDialect();
Dialect geminiDialect();

Result<Dialect> dialectNamed(const QString &name);

/// The dialect whose calls have this shape; Anthropic's if none has.
Dialect dialectOf(const QJsonValue &untrusted);

/// What a model sent at once: one call, or a list of calls and prose.
class Turn {
public:
    static Result<Turn> parse(const Dialect &dialect, const QJsonValue &untrusted, const Viewport &viewport);

    const std::vector<Call> &calls() const { return m_calls; }

    /// An object for one call and a list for a list. Takes an outcome for each call.
    QJsonValue reply(const std::vector<Outcome> &outcomes) const;
    /// Whether a safety check stays unacknowledged. The vendors refuse such a reply, so the conversation ends there.
    bool leavesSafetyCheckOpen(const std::vector<Outcome> &outcomes) const;

private:
    Dialect m_dialect;
    bool m_isList = false;
    std::vector<QJsonObject> m_items;
    std::vector<Call> m_calls;
};

} // namespace glovebox

#include "record/EventRedactor.h"

#include "base/Json.h"
#include "record/Sealing.h"

namespace glovebox {

namespace {

constexpr QLatin1StringView removedMark("[removed]");

/// The texts that hold, or may quote, what was read from the screen.
const QStringList readFromScreen{"label", "guest_name", "around", "headline", "card", "intents"};
/// The texts that hold JSON.
const QStringList structuredTexts{"gestures", "intents", "card", "fields"};

/// What an action's keys put into a text field. A backspace is "\b".
QString typedBy(const Event &event)
{
    static const QMap<QString, QString> named{{"BackSpace", "\b"}, {"Return", "\n"}, {"KP_Enter", "\n"},
                                              {"space", " "},      {"minus", "-"},   {"period", "."},
                                              {"underscore", "_"}, {"at", "@"}};
    constexpr int maxRepeats = 100;
    if (event.kind != EventKind::Action)
        return {};
    const QJsonArray gestures = parseJson(event.texts["gestures"].toUtf8()).value_or(QJsonValue()).toArray();
    QString typed = gestures.isEmpty() ? event.texts["text"] : QString();
    for (const auto &gesture : gestures) {
        if (gesture[u"type"] == "type")
            typed += gesture[u"text"].toString();
        if (gesture[u"type"] != "key" && gesture[u"type"] != "key_down")
            continue;
        const QJsonValue keys = gesture[u"keys"];
        QString pressed;
        for (QString key : keys.isArray() ? toStringList(keys) : keys.toString().split(' ')) {
            key = key.startsWith("shift+", Qt::CaseInsensitive) ? key.section('+', 1) : key;
            pressed +=
                named.value(key, key.size() == 1 || (key.size() == 4 && key.startsWith("KP_")) ? key.right(1) : "");
        }
        typed += pressed.repeated(std::clamp(gesture[u"repeat"].toInt(1), 1, maxRepeats));
    }
    return typed;
}

/// All that was typed, with the event of each character.
struct TypedText {
    QString text;
    QList<qint64> events;

    void add(const QString &typed, qint64 seq, bool obeysBackspace)
    {
        for (const QChar character : typed) {
            if (character != '\b') {
                text += character;
                events += seq;
            } else if (obeysBackspace && !text.isEmpty()) {
                text.chop(1);
                events.removeLast();
            }
        }
    }
};

void emptyTexts(Event &event, const QStringList &kept)
{
    event.texts.removeIf([&kept](const auto &entry) { return !kept.contains(entry.key()); });
    event.texts["summary"] = removedMark;
}

} // namespace

Result<EventRedactor> EventRedactor::prepare(SessionReader &reader, const Redaction &redaction)
{
    EventRedactor redactor;
    redactor.m_redaction = redaction;
    for (const QString &text : redaction.texts)
        redactor.m_secrets.emplace_back(text);
    if (!redaction.texts.isEmpty())
        GB_TRY(redactor.findTyping(reader));
    return redactor;
}

Result<> EventRedactor::findTyping(SessionReader &reader)
{
    TypedText corrected;
    TypedText uncorrected;
    GB_TRY(reader.readEvents({}, [&](Event event) {
        if (isSealed(event) && m_redaction.keys) {
            const QStringList passwords = unsealEvent(event, *m_redaction.keys).value_or(QStringList());
            withoutSecrets((passwords + event.texts.values()).join('\n'), false);
        }
        const QString typed = typedBy(event);
        corrected.add(typed, event.seq, true);
        // A keypad on the screen.
        const QString label = event.kind == EventKind::Action && event.facts["type"] == "click"
                                  ? event.texts["label"].trimmed()
                                  : QString();
        uncorrected.add(label.size() == 1 ? label : typed, event.seq, false);
        return Result<>();
    }));
    for (const TypedText *typed : {&corrected, &uncorrected}) {
        for (const SecretText &secret : m_secrets) {
            for (const SecretText::Place &place : secret.findIn(typed->text)) {
                m_found += secret.text();
                const qint64 lastAction = typed->events[place.start + place.length - 1];
                GB_LET(const Event first, reader.event(typed->events[place.start]));
                GB_LET(const auto results, reader.events({.action = lastAction, .kind = EventKind::Result}));
                GB_LET(const Span span, reader.span());
                const TypingEvents events{first.seq, results.empty() ? span.events : results.back().seq,
                                          first.seq == lastAction && !secret.findIn(first.texts["text"]).empty()};
                if (m_typingEvents.contains(events))
                    continue;
                m_typingEvents += events;
                // The last key can reach the screen after its action has ended.
                constexpr Moment lateness = 500;
                GB_LET(const auto next, reader.events({.first = events.last, .kind = EventKind::Action, .limit = 1}));
                const Moment end = results.empty() ? span.end : results.back().moment();
                m_typing +=
                    {first.moment(), std::clamp(next.empty() ? span.end : next.front().moment(), end, end + lateness)};
            }
        }
    }
    return {};
}

bool EventRedactor::apply(Event &event)
{
    if (event.kind == EventKind::Redacted)
        return false;
    // A signed card cannot lose a part and stay signed. Without its salt, the signature confirms no guess.
    event.texts.remove("shown");
    const Event original = event;
    const QString typed = typedBy(event);
    removeStretch(event);
    if (!m_secrets.empty())
        removeSecrets(event);
    if (!typed.isEmpty()) {
        m_lastTyping = event.seq;
        m_lineIsSecret = m_lineIsSecret || m_emptied.contains(event.seq) || isWhileTyping(event);
    }
    // The rules saw the whole line so far, and the screen round the target.
    if ((m_lineIsSecret && (event.seq == m_lastTyping || event.action == m_lastTyping)) ||
        !m_redaction.regions.isEmpty()) {
        for (const QString &name : readFromScreen)
            event.texts.remove(name);
    }
    if (event.facts.contains("read_from") && !m_redaction.regions.isEmpty())
        event.texts["text"] = removedMark;
    if (event.kind == EventKind::Result && event.action == m_lastTyping && std::exchange(m_endsLine, false))
        m_lineIsSecret = false;
    if (!typed.isEmpty())
        m_endsLine = typed.endsWith('\n');
    const bool isChanged = event.texts != original.texts || event.facts != original.facts;
    if (isChanged)
        event.facts["redacted"] = true;

    // These are hashes without a salt, of things that may have held what was removed.
    static const QRegularExpression hash("[0-9a-f]{64}");
    event.facts.remove("fingerprint");
    for (const char *name : {"files", "card"}) {
        if (event.texts.contains(name))
            event.texts[name].replace(hash, removedMark);
    }
    return isChanged;
}

bool EventRedactor::isWhileTyping(const Event &event) const
{
    const auto covers = [&event](const TypingEvents &typing) {
        const bool isSpared = typing.isInOnePiece && (event.seq == typing.first || event.action == typing.first);
        return event.seq >= typing.first && event.seq <= typing.last && !isSpared;
    };
    return std::ranges::any_of(m_typingEvents, covers) &&
           !event.kind.isOneOf({EventKind::SessionStarted, EventKind::SessionEnded});
}

void EventRedactor::removeStretch(Event &event)
{
    static const QStringList keptFacts{"type", "status", "verdict", "state", "request", "attempt", "subject", "alarm"};
    const bool isInside = std::ranges::any_of(m_redaction.stretches,
                                              [&](const Stretch &stretch) { return stretch.contains(event.moment()); });
    // A report is written some time after what it tells of.
    const bool tellsOfIt = event.kind == EventKind::GuestReport && std::exchange(m_nextReportIsSecret, false);
    m_nextReportIsSecret = m_nextReportIsSecret || isInside;
    if (event.kind.isOneOf({EventKind::SessionStarted, EventKind::SessionEnded, EventKind::SandboxReady}) ||
        !(isInside || tellsOfIt || m_emptied.contains(event.action)))
        return;
    m_emptied += event.seq;
    emptyTexts(event, {});
    for (const QString &name : event.facts.keys()) {
        if (!keptFacts.contains(name))
            event.facts.remove(name);
    }
}

void EventRedactor::removeSecrets(Event &event)
{
    // While it was typed in pieces, any text may hold a piece: a summary, a card, a request for each key.
    if (isWhileTyping(event) && !event.texts.isEmpty()) {
        emptyTexts(event, {"policy_text", "host", "method"});
        event.facts.remove("points");
        event.facts.remove("target");
    }
    for (auto [name, text] : event.texts.asKeyValueRange()) {
        const bool wasRead = readFromScreen.contains(name) || name == "summary" || event.facts.contains("read_from");
        const auto json = structuredTexts.contains(name) ? parseJson(text.toUtf8()) : QJsonValue();
        if (!json || json->isNull())
            text = withoutSecrets(text, wasRead);
        else if (const QJsonValue cleaned = withoutSecrets(*json, wasRead); cleaned != *json)
            text = toJson(cleaned);
    }
    // The host wrote these, but a person chose the words.
    for (const char *name : {"by", "person", "rule", "policy", "template", "secrets", "name"}) {
        if (event.facts.contains(name))
            event.facts[name] = withoutSecrets(event.facts.value(name), false);
    }
}

QString EventRedactor::withoutSecrets(QString text, bool wasRead)
{
    std::vector<bool> isSecret(text.size());
    for (const SecretText &secret : m_secrets) {
        auto places = wasRead ? secret.findInReading(text) : secret.findIn(text);
        if (!places.empty())
            m_found += secret.text();
        std::ranges::copy(cutStartsOf(secret.text(), text, Qt::CaseInsensitive), std::back_inserter(places));
        for (const SecretText::Place &place : places)
            std::fill_n(isSecret.begin() + place.start, place.length, true);
    }
    QString cleaned;
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (!isSecret[at])
            cleaned += text[at];
        else if (at == 0 || !isSecret[at - 1])
            cleaned += removedMark;
    }
    return cleaned;
}

QJsonValue EventRedactor::withoutSecrets(const QJsonValue &value, bool wasRead)
{
    if (value.isArray()) {
        QJsonArray list;
        for (const auto &item : value.toArray())
            list.append(withoutSecrets(QJsonValue(item), wasRead));
        return list;
    }
    if (value.isObject()) {
        QJsonObject object;
        for (const QString &key : value.toObject().keys())
            object[withoutSecrets(key, false)] = withoutSecrets(value[key], wasRead);
        return object;
    }
    const QString text = value.isString() ? value.toString() : QString(toJson(value));
    const QString cleaned = withoutSecrets(text, wasRead && value.isString());
    return cleaned == text ? value : QJsonValue(cleaned);
}

} // namespace glovebox

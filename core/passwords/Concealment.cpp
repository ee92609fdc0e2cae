#include "passwords/Concealment.h"

#include "base/Json.h"

#include <algorithm>

namespace glovebox {

namespace {

QJsonArray listIn(const Event &event, const QString &name)
{
    return parseJson(event.texts.value(name).toUtf8()).value_or(QJsonValue()).toArray();
}

void replaceIfPresent(Event &event, const QString &name, const QString &text)
{
    if (!event.texts.value(name).isEmpty())
        event.texts[name] = text;
}

/// Returns false if the action has neither keys nor a command.
bool hideWholeAction(Event &event)
{
    const QJsonObject typed{{"type", "type"}, {"text", passwordMark}};
    QJsonArray gestures;
    bool hasInput = event.kind == EventKind::Exec;
    for (const QJsonValue item : listIn(event, "gestures")) {
        QJsonObject gesture = item.toObject();
        if (typesCharacters(gesture))
            gesture = typed;
        else if (gesture["type"] == "bash")
            gesture["command"] = passwordMark;
        hasInput = hasInput || gesture != item.toObject();
        if (gesture != typed || gestures.isEmpty() || gestures.last() != typed)
            gestures += gesture;
    }
    if (!hasInput)
        return false;
    QJsonArray intents;
    for (const QJsonValue probe : listIn(event, "intents")) {
        if (!probe["click"].isUndefined())
            intents += probe;
    }
    const bool isCommand = event.facts.value("type") == "bash";
    intents += QJsonObject{{isCommand ? "command" : "type", passwordMark}};
    replaceIfPresent(event, "gestures", toJson(gestures));
    replaceIfPresent(event, "intents", toJson(intents));
    replaceIfPresent(event, "summary", formatted("%1 \"%2\"", isCommand ? "Run" : "Type", passwordMark));
    for (const char *name : {"text", "command", "claim"})
        replaceIfPresent(event, name, passwordMark);
    return true;
}

} // namespace

Concealment::Concealment(QStringList passwords, QList<TypedSpan> spans)
    : m_texts(std::move(passwords)), m_spans(std::move(spans))
{
}

QStringList Concealment::operator()(Event &event)
{
    static const QStringList readFromScreen{"label", "guest_name", "around", "headline", "card", "intents", "shown"};
    static const QStringList structure{"policy_text", "host", "method", "content_type", "labels", "site"};
    static const QMap<QString, QStringList> structuralKeys{
        {"gestures", {"type", "button", "direction", "keys", "held"}},
        {"intents", {"key", "spellings", "site"}},
        {"card", {"type", "rule", "subject", "destination"}},
        {"shown", {"kind", "heading", "name", "sandbox", "request", "salt", "picture", "approving"}},
        {"fields", {"name"}}};
    while (std::ssize(m_passwords) < m_texts.size())
        m_passwords.emplace_back(m_texts[std::ssize(m_passwords)]);
    const auto original = event.texts;
    if (event.kind == EventKind::Action || event.kind == EventKind::Exec)
        followAction(event);
    if (m_hiddenWhole.contains(event.action)) {
        replaceIfPresent(event, "headline", formatted("Type \"%1\"", passwordMark));
        event.texts.remove("card");
    }
    for (auto [name, text] : event.texts.asKeyValueRange()) {
        // Else an agent could hide where it went by calling the name a password.
        if (name == "host" && event.facts.value("verdict") == "allow")
            continue;
        const bool wasRead = readFromScreen.contains(name) || event.facts.contains("read_from");
        const Source source = structure.contains(name) ? Source::Structure : wasRead ? Source::Read : Source::Written;
        const auto json = structuralKeys.contains(name) ? parseJson(text.toUtf8()) : QJsonValue();
        if (!json || json->isNull())
            text = hide(text, source);
        else if (const QJsonValue hidden = hide(*json, source, structuralKeys[name]); hidden != *json)
            text = toJson(hidden);
    }
    // A card's hash has no salt, and covers the texts of its subject.
    // So does a passkey's signature, but its salt goes with the card that was shown.
    if (event.texts != original || m_changed.contains(event.action)) {
        event.facts.remove("fingerprint");
        event.texts.remove("shown");
    }
    if (event.texts != original)
        m_changed += event.seq;
    m_met.removeDuplicates();
    return std::exchange(m_met, {});
}

void Concealment::followAction(Event &event)
{
    if (++m_actionsSincePiece > 1)
        m_fragments.clear();
    QJsonArray probes;
    for (const QJsonValue item : listIn(event, "intents")) {
        QJsonObject probe = item.toObject();
        if (probe.contains("type") && !probe.contains("before"))
            m_lineHasPassword = false;
        if (m_lineHasPassword && probe.contains("before"))
            probe["before"] = passwordMark;
        probes += probe;
    }
    if (probes != listIn(event, "intents"))
        event.texts["intents"] = toJson(probes);

    for (const TypedSpan &span : std::as_const(m_spans)) {
        if (event.seq < span.first || event.seq > span.last ||
            (event.kind == EventKind::Exec && span.first != span.last))
            continue;
        m_lineHasPassword = true;
        m_met += span.password;
        const QString text = event.texts.value("text");
        const bool isInOnePiece = span.first == span.last && m_texts.contains(span.password) &&
                                  text.contains(span.password) &&
                                  !hide(text, Source::Written).remove(passwordMark).contains(span.password);
        if (isInOnePiece || !hideWholeAction(event))
            continue;
        m_hiddenWhole += event.seq;
        m_fragments = span.fragments;
        m_actionsSincePiece = 0;
    }
}

QString Concealment::hide(const QString &text, Source source)
{
    constexpr qsizetype shortestFragment = 3;
    if (text == passwordMark)
        return text;
    PasswordText::Places places;
    for (const PasswordText &password : m_passwords) {
        if (source == Source::Structure && password.isOrdinary())
            continue;
        const auto found = source == Source::Read ? password.findInReading(text) : password.findIn(text);
        if (!found.empty())
            m_met += password.text();
        std::ranges::copy(found, std::back_inserter(places));
    }
    for (const QString &fragment : source == Source::Structure ? QStringList() : m_fragments) {
        for (qsizetype at = 0; fragment.size() >= shortestFragment && (at = text.indexOf(fragment, at)) >= 0; ++at) {
            if (standsAlone(text, {at, fragment.size()}))
                places.push_back({at, fragment.size()});
        }
    }
    return withPasswordMarks(text, places);
}

QJsonValue Concealment::hide(const QJsonValue &value, Source source, const QStringList &structuralKeys)
{
    if (value.isArray()) {
        QJsonArray list;
        for (const QJsonValue item : value.toArray())
            list.append(hide(item, source, structuralKeys));
        return list;
    }
    if (!value.isObject())
        return value.isString() ? hide(value.toString(), source) : value;
    QJsonObject object;
    for (const QString &key : value.toObject().keys())
        object[key] = hide(value[key], structuralKeys.contains(key) ? Source::Structure : source, structuralKeys);
    return object;
}

} // namespace glovebox

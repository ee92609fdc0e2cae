#include "record/Sealing.h"

#include "base/Json.h"
#include "record/SessionReader.h"

namespace glovebox {

namespace {

QByteArray partOfSealed(const Event &event, int index)
{
    return QByteArray::fromBase64(event.texts.value("sealed").section('.', index, index).toLatin1());
}

Result<QStringList> unsealWithSessionKey(Event &event, const KeyPair &keys)
{
    const auto content = parseJsonObject(unseal(keys, partOfSealed(event, 1)).value_or(QByteArray()));
    if (!content)
        return badInput("The encrypted part of event %1 is damaged.", event.seq);
    event.texts.remove("sealed");
    const QJsonObject texts = content->value("texts").toObject();
    for (const QString &name : texts.keys())
        event.texts[name] = texts[name].toString();
    if (content->contains("fingerprint"))
        event.facts["fingerprint"] = content->value("fingerprint");
    return toStringList(content->value("passwords"));
}

Result<QList<qint64>> sealedEventsIn(const QString &path)
{
    GB_TRY(SessionReader::open(path));
    GB_LET(auto opened, openSessionDatabase(path));
    QList<qint64> found;
    GB_TRY(opened.first.query(R"(SELECT seq FROM events WHERE instr(texts, '"sealed":'))", {},
                              [&found](const QVariantList &row) {
                                  found += row[0].toLongLong();
                                  return Result<>();
                              }));
    return found;
}

} // namespace

Result<bool> EventSealer::seal(Event &event, Concealer &conceal)
{
    Event original = event;
    QStringList knownBefore;
    if (isSealed(event)) {
        GB_LET(knownBefore, unsealWithSessionKey(original, m_keys));
        original.facts.remove("password");
    }
    Event shown = original;
    const QStringList passwords = conceal(shown);
    QJsonObject texts;
    for (const auto &[name, text] : std::as_const(original.texts).asKeyValueRange()) {
        if (shown.texts.value(name) != text)
            texts[name] = text;
    }
    if (!texts.isEmpty() || shown.facts != original.facts) {
        shown.facts["password"] = true;
        shown.texts["sealed"] = event.texts.value("sealed");
        if (shown.texts == event.texts && shown.facts == event.facts && passwords == knownBefore)
            return false;
        if (m_sealedKey.isEmpty()) {
            GB_LET(const QByteArray vaultKey, m_vaultKey());
            GB_LET(m_sealedKey, sealFor(vaultKey, m_keys.privateKey));
        }
        const QJsonObject content{{"texts", texts},
                                  {"fingerprint", original.facts.value("fingerprint")},
                                  {"passwords", QJsonArray::fromStringList(passwords)}};
        GB_LET(const QByteArray box, sealFor(m_keys.publicKey, toJson(content)));
        shown.texts["sealed"] = m_sealedKey.toBase64() + '.' + box.toBase64();
    } else if (!isSealed(event)) {
        return false;
    }
    event = shown;
    return true;
}

bool isSealed(const Event &event)
{
    return event.texts.contains("sealed");
}

Result<QStringList> unsealEvent(Event &event, const KeyPair &vaultKeys)
{
    if (!isSealed(event))
        return QStringList();
    const auto sessionKey = unseal(vaultKeys, partOfSealed(event, 0));
    if (!sessionKey)
        return failure(ErrorKind::NotFound, "Its passwords were encrypted with a key that this installation lacks.");
    GB_LET(const KeyPair keys, KeyPair::fromPrivateKey(*sessionKey));
    return unsealWithSessionKey(event, keys);
}

Result<std::optional<KeyPair>> keysForSession(const QString &path, const Vault &vault, Prompt prompt)
{
    if (!vault.exists())
        return std::nullopt;
    GB_LET(const QList<qint64> sealed, sealedEventsIn(path));
    if (sealed.isEmpty())
        return std::nullopt;
    GB_LET(KeyPair keys, vault.open(prompt));
    return keys;
}

Result<QStringList> passwordsInSession(const QString &path, const Vault &vault, Prompt prompt)
{
    QStringList passwords;
    GB_LET(const auto keys, keysForSession(path, vault, prompt));
    if (!keys)
        return passwords;
    GB_LET(SessionReader reader, SessionReader::open(path));
    GB_LET(const QList<qint64> sealed, sealedEventsIn(path));
    for (const qint64 seq : sealed) {
        GB_LET(Event event, reader.event(seq));
        const auto found = unsealEvent(event, *keys);
        if (!found)
            break;
        passwords += *found;
    }
    passwords.removeDuplicates();
    return passwords;
}

} // namespace glovebox

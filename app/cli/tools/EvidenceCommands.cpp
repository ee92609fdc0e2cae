#include "Output.h"
#include "Tools.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "record/RecordSettings.h"
#include "record/SessionStore.h"
#include "record/Verification.h"

namespace glovebox {

namespace {

Task<Result<int>> keyCommand(Invocation invocation)
{
    GB_CO_LET(const QString key, publicKeyOf(invocation.home));
    co_return invocation.conclude({{"key", key}}, key);
}

/// The key itself, or a file that holds it.
Result<QString> keyGivenAs(const QString &text)
{
    auto key = parsePublicKey(text);
    if (!key && QFileInfo(text).isFile())
        key = readFile(text, 4 * KiB).and_then(decodeText).and_then(parsePublicKey);
    return key ? key : within("The key " + inQuotes(text), key.error());
}

Task<Result<int>> trustSignerCommand(Invocation invocation)
{
    GB_CO_LET(const QString key, keyGivenAs(invocation.value("KEY")));
    GB_CO_TRY(trustSigner(invocation.home, invocation.value("NAME"), key));
    co_return ExitDone;
}

QString describeSigner(const Home &home, const QString &key)
{
    const QString name = nameOfSigner(home, key).value_or(QString());
    return visibleText(name.isEmpty() ? "an unknown key, " + elided(key, 80)
                                      : formatted("%1 (known key %2)", name, key));
}

QStringList describeVerification(const Home &home, const Verification &found)
{
    using enum Verification::State;
    const QString extent = formatted("%1 events and %2 frames", found.head.count, found.head.frameCount);
    QStringList lines;
    if (found.state == Altered)
        lines = QStringList("Altered:") + found.problems;
    else if (found.state == Unsigned)
        lines += "Unsigned: it has format 1, from before sessions were signed. Nothing shows whether it was changed.";
    else if (found.state == Unfinished)
        lines +=
            formatted("Unfinished: it is still running, or ended in a crash. Its %1 are as they were signed.", extent);
    else
        lines += formatted("Intact: its %1 are as they were signed.", extent);
    if (!found.head.signer.isEmpty())
        lines += formatted("Signed by %1.", describeSigner(home, found.head.signer));
    if (!found.isSound())
        return lines;
    if (!found.importedFrom.isEmpty())
        lines += formatted("Imported from %1: the signature covers only the conversion.", inQuotes(found.importedFrom));
    for (const QJsonObject &decision : found.decisions) {
        const QString card =
            decision["card_checked"].toBool() ? decision["headline"].toString() : "a card that this file does not hold";
        lines += visibleText(formatted("Event %1, %2 by %3 with the passkey %4%5: %6", decision["seq"].toInteger(),
                                       decision["state"].toString(), decision["person"].toString(),
                                       decision["device"].toString(),
                                       decision["settles"].toBool() ? "" : ", which was not yet enough", card));
    }
    for (const QJsonObject &redaction : found.redactions) {
        const QString signer = redaction["original_signer"].toString();
        lines +=
            formatted("Redacted on %1: parts of %2 events, %3 pictures and %4 frames were removed. By the word of "
                      "whoever did so, the original was %5%6.",
                      localTime(redaction["at"]), redaction["events"].toInteger(), redaction["pictures"].toInteger(),
                      redaction["frames"].toInteger(), visibleText(elided(redaction["original_state"].toString(), 20)),
                      signer.isEmpty() ? "" : " and signed by " + describeSigner(home, signer));
    }
    return lines;
}

QJsonArray jsonArrayOf(const QList<QJsonObject> &objects)
{
    QJsonArray array;
    for (const QJsonObject &object : objects)
        array += object;
    return array;
}

Task<Result<int>> verifyCommand(Invocation invocation)
{
    const QString session = invocation.value("SESSION");
    GB_CO_LET(const QString wanted,
              invocation.has("--key") ? keyGivenAs(invocation.value("--key")) : Result<QString>());
    GB_CO_LET(const QString path, SessionStore(invocation.home).locate(session));
    GB_CO_LET(Verification found, verifySession(path));
    // An imported session whose id was taken is stored as ID-2.
    if (path != session && found.isSound() && isPlainName(found.id) && session != found.id &&
        !session.startsWith(found.id + '-')) {
        found.state = Verification::State::Altered;
        found.problems += formatted("The file of session %1 holds session %2.", session, found.id);
    }
    GB_CO_LET(const QString signerName, nameOfSigner(invocation.home, found.head.signer));
    const bool hasOtherSigner = !wanted.isEmpty() && found.head.signer != wanted;
    const bool isStranger = wanted.isEmpty() && signerName.isEmpty();
    const bool passes = found.isSound() && !hasOtherSigner && !isStranger;
    if (invocation.json) {
        QJsonObject json{{"ok", passes},
                         {"state", found.stateName()},
                         {"problems", QJsonArray::fromStringList(found.problems)},
                         {"events", found.head.count},
                         {"frames", found.head.frameCount},
                         {"hash", found.head.hash},
                         {"signer", found.head.signer},
                         {"signer_known", !signerName.isEmpty()},
                         {"signer_name", signerName},
                         {"redactions", jsonArrayOf(found.redactions)},
                         {"decisions", jsonArrayOf(found.isSound() ? found.decisions : QList<QJsonObject>())}};
        if (found.seq != 0)
            json["seq"] = found.seq;
        if (!wanted.isEmpty())
            json["key_matches"] = !hasOtherSigner;
        printJson(json);
    } else {
        if (hasOtherSigner)
            printLine("Wrong signer: it is not signed by " + wanted + '.');
        if (found.isSound() && isStranger) {
            printLine("Unknown signer: anyone could have made this file. Get the sender's key by another way, and give "
                      "it with --key, or keep it with `glovebox key trust NAME KEY`.");
        }
        for (const QString &line : describeVerification(invocation.home, found))
            printLine(line);
    }
    co_return passes ? ExitDone : ExitFailed;
}

} // namespace

Commands evidenceCommands()
{
    return {
        {"verify",
         "Check that a session is as a known key signed it",
         {Option::session(),
          Option::value("--key", "KEY", "Trust this key and no other; or a file that holds the key")},
         verifyCommand},
        {.name = "key",
         .help = "Print the public key that signs this installation's sessions",
         .run = keyCommand,
         .subcommands = {{"trust",
                          "Let sessions that another installation signed verify",
                          {Option::argument("NAME", "What to call that installation"),
                           Option::argument("KEY", "What `glovebox key` prints there, or a file that holds it")},
                          trustSignerCommand}}},
        redactCommand(),
    };
}

} // namespace glovebox

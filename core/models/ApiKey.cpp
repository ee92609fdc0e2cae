#include "models/ApiKey.h"

#include "base/Worker.h"
#include "vault/Keyring.h"

#include <QRegularExpression>

#include <cstring>

#include <unistd.h>

namespace glovebox {

namespace {

/// It goes into a header.
Result<QByteArray> checkedKey(const QString &key, const QString &what)
{
    if (!key.contains(QRegularExpression(R"(\A[!-~]{1,4096}\z)")))
        return badInput("%1 is empty, or has spaces or other characters that no key has.", what);
    return key.toLatin1();
}

/// All servers of the user's own share one variable, but not one stored key.
QByteArray keyringNameOf(const Model &model)
{
    return (model.needsKey() ? model.keyVariable : model.keyVariable + ' ' + model.baseUrl.toString()).toUtf8();
}

} // namespace

bool isKeyVariable(const QString &name)
{
    return name.contains(QRegularExpression(R"(\A[A-Z0-9_]+_API_KEY\z)"));
}

Task<Result<QByteArray>> findApiKey(Model model)
{
    QStringList variables{model.keyVariable};
    if (model.keyVariable == "GEMINI_API_KEY")
        variables += "GOOGLE_API_KEY";
    for (const QString &variable : std::as_const(variables)) {
        if (const QString key = qEnvironmentVariable(qPrintable(variable)).trimmed(); !key.isEmpty())
            co_return checkedKey(key, variable);
    }
    const Prompt prompt = model.needsKey() ? Prompt::IfLocked : Prompt::Never;
    const auto stored = co_await runBlocking([&] { return Keyring::ofThisUser().find(keyringNameOf(model), prompt); });
    if (stored)
        co_return checkedKey(QString::fromLatin1(*stored), "The keyring's " + model.keyVariable);
    if (!model.needsKey())
        co_return QByteArray();
    co_return failure(ErrorKind::NotFound, "%1 needs an API key. Set %2, or run `%3`.", visibleText(model.name),
                      model.keyVariable, visibleText(shellLine({"glovebox", "model", "key", model.name})));
}

Task<Result<>> storeApiKey(Model model, QString key)
{
    GB_CO_LET(const QByteArray checked, checkedKey(key.trimmed(), "The key"));
    const Result<> stored = co_await runBlocking(
        [&] { return Keyring::ofThisUser().store(keyringNameOf(model), checked, "Glovebox: " + model.keyVariable); });
    if (!stored) {
        co_return failure("The key was not stored: the keyring %1. Unlock or install it, or set %2.",
                          stored.error().message.section(". ", 0, 0).remove(QRegularExpression(R"(\.$)")),
                          model.keyVariable);
    }
    co_return {};
}

void forgetApiKeys()
{
    QByteArrayList names;
    for (char **entry = environ; *entry != nullptr; ++entry) {
        char *sign = std::strchr(*entry, '=');
        if (sign == nullptr || !isKeyVariable(QString::fromLatin1(*entry, sign - *entry)))
            continue;
        names += QByteArray(*entry, sign - *entry);
        explicit_bzero(sign + 1, std::strlen(sign + 1));
    }
    for (const QByteArray &name : std::as_const(names))
        qunsetenv(name.constData());
}

} // namespace glovebox

#include "client/SavedGrants.h"

#include "base/Files.h"
#include "base/Units.h"
#include "base/Worker.h"
#include "policy/Policy.h"

#include <QFileInfo>

namespace glovebox {

namespace {

/// Empty if there is no such file.
Result<QString> textOfPolicy(const QString &path)
{
    if (QFileInfo(path).size() == 0)
        return QString();
    // Anything else would be spoilt by what is added.
    GB_TRY(PolicySource::load(QFileInfo(path).absoluteFilePath()).and_then(Policy::parse));
    return readFile(path, MiB).and_then(decodeText);
}

} // namespace

Task<Result<>> saveGrant(std::shared_ptr<RpcClient> engine, QString grant, QString path)
{
    GB_CO_LET(const QString before, co_await runBlocking([&path] { return textOfPolicy(path); }));
    GB_CO_LET(const Message after, co_await engine->call("grant.policy", {{"id", grant}, {"text", before}}));
    const QByteArray text = after.json["text"].toString().toUtf8();
    if (text.size() > MiB || !text.trimmed().startsWith(before.trimmed().toUtf8()))
        co_return failure(
            "The engine's answer is too large or does not start with the old text, so %1 is left as it was.",
            visibleText(path));
    co_return co_await runBlocking([&] { return writeFile(path, text); });
}

} // namespace glovebox

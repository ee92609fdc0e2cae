#include "Collector.h"

#include "BackgroundProcesses.h"
#include "HeldDownloads.h"
#include "Output.h"
#include "TerminalQuestion.h"
#include "base/Worker.h"
#include "transfer/HostFiles.h"

#include <QDir>

namespace glovebox {

namespace {

/// Takes the engine's updates: safety copies while the sandbox runs, then the downloads themselves.
class Collection {
public:
    Collection(std::shared_ptr<RpcClient> engine, HeldDownloads held, QString folder)
        : m_engine(std::move(engine)), m_held(std::move(held)), m_folder(std::move(folder))
    {
    }

    void take(const Message &update)
    {
        const QString copy = update.json["safety_copy"].toString();
        if (update.json["first"].toBool())
            m_packed.clear();
        if (m_packed.size() <= 2 * largestFileTransfer)
            m_packed += update.blob;
        if (update.json.contains("message"))
            printNote(update.json["message"].toString());
        if (copy == "withdrawn" || update.json["remaining"] == 0)
            detach(store(copy, std::exchange(m_packed, {})));
    }

    /// Once the sandbox has ended: a sentence, if the safety copy is all that there is.
    Task<Result<QString>> finish()
    {
        co_await m_stored.waitUntil([this] { return m_storing == 0; });
        if (!m_held.exists())
            co_return QString();
        if (!m_copyIsAllowed)
            co_return "They are held until you collect them with `glovebox downloads ID --output DIR`.";
        GB_CO_LET(const HeldDownloads::Copy copy, m_held.read());
        GB_CO_TRY(writeHostFiles(copy.tree, m_folder));
        m_held.remove();
        co_return formatted("Files saved from the safety copy: %1.", copy.tree.fileCount());
    }

private:
    Task<> store(QString copy, QByteArray packed)
    {
        ++m_storing;
        const Result<> written = co_await m_writer.run([&]() -> Result<> {
            if (copy == "allowed" || copy == "held") {
                GB_TRY(m_held.store(m_folder, packed));
                m_copyIsAllowed = copy == "allowed";
                return {};
            }
            if (copy.isEmpty()) {
                GB_LET(const FileTree tree, FileTree::unpack(packed));
                // Whatever was written before a failure must not be written twice.
                m_copyIsAllowed = false;
                GB_TRY(writeHostFiles(tree, m_folder));
            }
            m_held.remove();
            return {};
        });
        if (copy.isEmpty()) {
            std::ignore = co_await m_engine->call("downloads.collected",
                                                  {{"problem", written ? QString() : written.error().message}});
        }
        --m_storing;
        m_stored.notify();
    }

    std::shared_ptr<RpcClient> m_engine;
    HeldDownloads m_held;
    QString m_folder;
    QByteArray m_packed;
    bool m_copyIsAllowed = false;
    int m_storing = 0;
    Notifier m_stored;
    Worker m_writer;
};

Task<Result<>> offerHeld(HeldDownloads held, QString sandbox)
{
    GB_CO_LET(const HeldDownloads::Copy copy, held.read());
    if (canAskAtTerminal()) {
        QStringList names;
        for (const FileEntry &entry : copy.tree.entries) {
            if (!entry.isFolder)
                names += formatted("%1 (%2)", entry.path, describeSize(entry.content.size()));
        }
        printNote(formatted("The policy of sandbox %1 asks before its downloads come out:", sandbox));
        if (co_await askYesOrNo(names, formatted("Copy them to %1?", visibleText(copy.folder))) == true) {
            GB_CO_TRY(writeHostFiles(copy.tree, copy.folder));
            held.remove();
            co_return {};
        }
    }
    printNote(formatted("The downloads of sandbox %1 are held for you. `glovebox %2` collects them, and `glovebox "
                        "downloads %1 --discard` deletes them.",
                        sandbox, shellLine({"downloads", sandbox, "--output", copy.folder})));
    co_return {};
}

} // namespace

Task<Result<QString>> collectAtEnd(std::shared_ptr<RpcClient> engine, Home home, QString sandbox, QString folder)
{
    Collection collection(engine, {home, sandbox}, QDir(folder).absolutePath());
    const auto onUpdate = [&collection](const Message &update) { collection.take(update); };
    const auto ending =
        co_await engine->call("downloads.collect", {{"id", sandbox}, {"safety_copies", true}}, {.onUpdate = onUpdate});
    // The engine has turned this program away, and any copy is another's.
    if (!ending && engine->isOpen())
        co_return Failure(ending.error());
    GB_CO_LET(const QString rescue, co_await collection.finish());
    if (!ending && rescue.isEmpty())
        co_return Failure(ending.error());
    co_return ((ending ? ending->json["message"].toString() : ending.error().message) + ' ' + rescue).trimmed();
}

Task<> offerHeldDownloads(Home home)
{
    for (const QString &sandbox : HeldDownloads::sandboxesIn(home)) {
        if (isBeingCollected(sandbox))
            continue;
        if (const Result<> offered = co_await offerHeld({home, sandbox}, sandbox); !offered)
            printError(offered.error().message);
    }
}

} // namespace glovebox

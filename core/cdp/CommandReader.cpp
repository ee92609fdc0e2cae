#include "cdp/CommandReader.h"

#include "base/Json.h"
#include "base/Units.h"
#include "cdp/ClientScripts.h"
#include "cdp/InputCommands.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

bool namesLibrarysWorld(const QJsonValue &name)
{
    return name.toString().startsWith("__playwright_utility_world") ||
           name.toString().startsWith("__puppeteer_utility_world");
}

std::optional<gesture::Cdp> stepOnPage(const CdpMessage &command)
{
    static const QRegularExpression editsPage(R"(\ADOM\.(set(?!Inspected|NodeStack)|remove|move|copy|undo|redo))");
    const QString method = command.method();
    const QJsonObject params = command.params();
    const auto step = [&method](const QString &type, const QString &phrase, const QString &text = {}) {
        return gesture::Cdp{method, type, phrase, UntrustedText(elided(text, 960 * KiB))};
    };
    const QString url = params["url"].toString();
    if (method == "Page.navigate")
        return step("navigate", "go to " + inQuotes(url), url);
    if (method == "Target.createTarget")
        return step("navigate", url.isEmpty() || url == "about:blank" ? "open a tab" : "open " + inQuotes(url), url);
    if (method == "Page.reload")
        return step("navigate", "reload the page", params["scriptToEvaluateOnLoad"].toString());
    if (method == "Page.navigateToHistoryEntry")
        return step("navigate", "go back or forward");
    if (method == "Target.closeTarget" || method == "Page.close")
        return step("navigate", "close a tab");
    if (method == "Browser.close")
        return step("cdp", "close the browser");
    if (method == "Page.handleJavaScriptDialog") {
        return step("dialog", params["accept"].toBool() ? "accept the dialog" : "dismiss the dialog",
                    params["promptText"].toString());
    }
    if (method == "DOM.setFileInputFiles") {
        const QStringList paths = toStringList(params["files"]);
        return step("cdp", "attach " + inQuotes(paths.join(", ")), paths.join('\n'));
    }
    if (method == "Page.setDocumentContent" || method.contains(editsPage))
        return step("script", "change the page with " + method, toJson(params));
    return std::nullopt;
}

Result<CommandMeaning> meaningOfScript(const QString &method, const ClientScript &script, bool isLibrarys)
{
    constexpr size_t maxFiles = 1000;
    if (const std::vector<gesture::Carry> files = script.uploads(); !files.empty()) {
        if (files.size() > maxFiles)
            return badInput("At most %1 files can be uploaded at once.", maxFiles);
        Action upload{{files.begin(), files.end()}};
        upload.gestures.emplace_back(
            gesture::Cdp{.method = method, .text = UntrustedText(ClientScript{script.source}.text())});
        return CommandMeaning{upload};
    }
    const QString input = script.inputPhrase();
    if (isLibrarys && input.isEmpty())
        return CommandMeaning{.bookkeeping = script.text()};
    return CommandMeaning{actionOf(
        gesture::Cdp{method, "script", input.isEmpty() ? script.phrase() : input, UntrustedText(script.text())})};
}

} // namespace

void CommandReader::follow(const CdpMessage &untrusted)
{
    constexpr size_t maxWorlds = 10'000;
    constexpr qsizetype maxSessionLength = 100;
    const QString method = untrusted.method();
    const QJsonValue params = untrusted.json["params"];
    const QString session = untrusted.session().left(maxSessionLength);
    if (method == "Runtime.executionContextCreated") {
        const CdpMessage::Key world{session, params["context"]["id"].toInt()};
        m_worlds.erase(world);
        if (namesLibrarysWorld(params["context"]["name"]) && m_worlds.size() < maxWorlds)
            m_worlds.insert(world);
    } else if (method == "Runtime.executionContextDestroyed") {
        m_worlds.erase({session, params["executionContextId"].toInt()});
    } else if (method == "Runtime.executionContextsCleared" || method == "Target.detachedFromTarget") {
        const QString ended = params["sessionId"].toString(session);
        std::erase_if(m_worlds, [&ended](const CdpMessage::Key &world) { return world.first == ended; });
    }
}

Result<CommandMeaning> CommandReader::read(const CdpMessage &command) const
{
    static const QRegularExpression onlyReads(
        R"(\.(enable|disable|get|describe|query|resolve|release|request|capture|read|screencastFrameAck|runIfWaiting))");
    const QString method = command.method();
    if (method.startsWith("Input."))
        return actionOfInput(command).map([](const std::optional<Action> &action) { return CommandMeaning{action}; });
    if (const auto script = ClientScript::of(command))
        return meaningOfScript(method, *script, script->isLibraryCode || isForLibrarysWorld(command));
    if (const auto step = stepOnPage(command))
        return CommandMeaning{actionOf(*step)};
    // The parameters of the others can hold cookies and passwords.
    return method.contains(onlyReads) ? CommandMeaning() : CommandMeaning{.bookkeeping = QString()};
}

bool CommandReader::isForLibrarysWorld(const CdpMessage &command) const
{
    const QJsonObject params = command.params();
    // An object's id is "ISOLATE.CONTEXT.NUMBER".
    const int ofObject = params["objectId"].toString().section('.', 1, 1).toInt();
    const int context = params["contextId"].toInt(params["executionContextId"].toInt(ofObject));
    return namesLibrarysWorld(params["worldName"]) || m_worlds.contains({command.session(), context});
}

} // namespace glovebox

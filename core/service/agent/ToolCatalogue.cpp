#include "service/agent/ToolCatalogue.h"

#include "base/Files.h"
#include "base/Json.h"

namespace glovebox {

namespace {

bool isOffered(const Policy &policy, const QString &tool)
{
    const auto isOpen = [](const TransferSettings &way) {
        return way.toGuest != Verdict::Deny || way.fromGuest != Verdict::Deny;
    };
    if (tool == "read_screen")
        return policy.offersTool("computer");
    if (tool == "clipboard")
        return policy.offersTool("clipboard") && isOpen(policy.settings().clipboard);
    if (tool == "file_transfer")
        return policy.offersTool("files") && isOpen(policy.settings().files);
    if (tool == "str_replace_based_edit_tool")
        return policy.offersTool("editor");
    return tool == "record_context" || tool == "wait_for_approval" || policy.offersTool(tool);
}

} // namespace

QJsonArray offeredTools(const Sandbox &sandbox)
{
    const QSize picture = sandbox.viewport().picture;
    const QByteArray catalogue = resourceBytes(":/api/tools.json")
                                     .replace("{width}", QByteArray::number(picture.width()))
                                     .replace("{height}", QByteArray::number(picture.height()));
    QJsonArray offered;
    for (const auto &tool : parseJson(catalogue).value().toArray()) {
        if (isOffered(sandbox.context()->policy(), tool[u"name"].toString()))
            offered.append(tool);
    }
    return offered;
}

QJsonObject outcomeToJson(const Outcome &outcome)
{
    QJsonObject json = outcome.details;
    json["status"] = outcome.statusName();
    json["text"] = outcome.text;
    if (!outcome.png.isEmpty())
        json["settled"] = outcome.settled;
    if (!outcome.handle.isEmpty())
        json["handle"] = outcome.handle;
    return json;
}

} // namespace glovebox

#include "api/ToolCatalogue.h"

#include "base/Files.h"
#include "base/Json.h"

namespace glovebox {

QJsonArray offeredTools(const Sandbox &sandbox)
{
    const QSize picture = sandbox.viewport().picture;
    const QByteArray catalogue = resourceBytes(":/api/tools.json")
                                     .replace("{width}", QByteArray::number(picture.width()))
                                     .replace("{height}", QByteArray::number(picture.height()));
    QJsonArray offered;
    for (const auto &tool : parseJson(catalogue).value().toArray()) {
        const QString name = tool[u"name"].toString();
        const bool isAlwaysOffered = name == "record_context" || name == "wait_for_approval";
        if (isAlwaysOffered ||
            sandbox.context()->policy().offersTool(name == "str_replace_based_edit_tool" ? "editor" : name))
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

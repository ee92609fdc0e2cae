#include "card/ShownCard.h"

#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "card/CardWords.h"
#include "writes/SentFields.h"

namespace glovebox {

namespace {

class CardParts {
public:
    void add(const char *kind, const CardLine &line)
    {
        if (!line.text.isEmpty()) {
            m_parts += QJsonObject{{"kind", line.isWarning ? "warning" : kind},
                                   {"heading", visibleText(line.heading)},
                                   {"text", visibleText(line.text, LineBreaks::Keep)}};
        }
    }

    void add(const char *kind, const QList<CardLine> &lines)
    {
        for (const CardLine &line : lines)
            add(kind, line);
    }

    void addPicture(const CardWords &words, const QJsonObject &approval)
    {
        const QJsonValue target = approval["target"];
        const QString read = (target["label"].toString() + ' ' + target["around"].toString()).simplified();
        m_parts += QJsonObject{{"kind", "picture"},
                               {"text", visibleText(read)},
                               {"points", approval["points"]},
                               {"rect", target["rect"].toArray()},
                               {"drag", approval["type"] == "drag"}};
        add("remark", words.keyboardRemark());
    }

    void addFields(const char *kind, const QList<SentField> &fields)
    {
        QJsonArray rows;
        for (const SentField &field : fields) {
            const QString value = field.isFile ? CardWords::tr("The file %1").arg(field.value) : field.value;
            rows += QJsonObject{{"name", visibleText(field.name)},
                                {"value", visibleText(value, LineBreaks::Keep)},
                                {"typed", field.wasTyped}};
        }
        if (!rows.isEmpty())
            m_parts += QJsonObject{{"kind", kind}, {"fields", rows}};
    }

    const QJsonArray &list() const { return m_parts; }

private:
    QJsonArray m_parts;
};

QJsonArray partsOf(const CardWords &words, const QJsonObject &approval, bool hasPicture)
{
    CardParts parts;
    parts.add("notice", words.needs());
    parts.add("notice", words.notices() + words.origins());
    parts.add("remark", words.cause());
    if (hasPicture && words.pictureLeads())
        parts.addPicture(words, approval);
    parts.add("code", {words.steps(), words.hosts()});
    parts.add("text", words.scopeOfHosts());
    parts.add("notice", words.cautions());
    const SentFields fields = SentFields::of(approval["details"][u"fields"].toArray());
    parts.addFields("fields", fields.shown);
    parts.addFields("folded", fields.folded);
    parts.add("code", {words.address(), words.fullText()});
    if (hasPicture && !words.pictureLeads())
        parts.addPicture(words, approval);
    parts.add("fact", words.facts());
    parts.add("text", words.quotations());
    return parts.list();
}

} // namespace

ShownCard ShownCard::of(const Approval &approval)
{
    constexpr qsizetype maxLength = 512 * KiB;
    const QJsonObject json = approval.request.toJson();
    const QByteArray &png = approval.request.png;
    const CardWords words(json);
    QJsonObject card{
        {"sandbox", approval.request.sandbox},    {"request", approval.id},
        {"salt", QString(approval.salt.toHex())}, {"picture", png.isEmpty() ? QString() : QString(sha256(png).toHex())},
        {"headline", words.headline()},           {"parts", partsOf(words, json, !png.isEmpty())},
        {"covers", words.covers().text},          {"approving", words.approving()}};
    if (const QByteArray whole = toJson(card); whole.size() <= maxLength)
        return {whole};
    CardParts parts;
    parts.add("notice",
              CardLine{.text = approval.request.demand.isEmpty()
                                   ? CardWords::tr("This is too long to show here. To approve it, use the window.")
                                   : CardWords::tr("This is too long to show here, so it can only be denied."),
                       .isWarning = true});
    card["parts"] = parts.list();
    card["approving"] = "";
    return {toJson(card), false};
}

} // namespace glovebox

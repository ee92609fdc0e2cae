#include "record/SearchText.h"

#include "base/Json.h"
#include "record/SessionReader.h"

namespace glovebox {

QList<std::pair<QString, QString>> searchedTexts(const Event &event)
{
    static const QStringList skipped{"gestures",     "intents", "card",   "call_id", "policy_text",
                                     "content_type", "sealed",  "script", "shown"};
    QList<std::pair<QString, QString>> texts;
    for (const auto &[name, text] : event.texts.asKeyValueRange()) {
        if (!skipped.contains(name) && !(name == "summary" && event.kind == EventKind::NetworkResult))
            texts.insert(name == "summary" ? texts.size() : 0, {name, QString(text).replace(u'\0', ' ').simplified()});
    }
    return texts;
}

bool locate(const QString &sought, const QString &text, const QByteArray &boxes, SearchHit &hit)
{
    constexpr qsizetype context = 40;
    const qsizetype at = text.indexOf(sought, 0, Qt::CaseInsensitive);
    if (at < 0)
        return false;
    qsizetype from = std::max<qsizetype>(0, at - context);
    qsizetype to = std::min(text.size(), at + sought.size() + context);
    from -= from > 0 && text[from].isLowSurrogate() ? 1 : 0;
    to += to < text.size() && text[to].isLowSurrogate() ? 1 : 0;
    const QString lead = from > 0 ? "…" : "";
    hit.snippet = lead + text.mid(from, to - from) + (to < text.size() ? "…" : "");
    hit.start = lead.size() + at - from;
    hit.length = sought.size();
    if (boxes.isEmpty())
        return true;
    const qsizetype first = text.first(at).count(' ');
    const QJsonArray all = parseJson(boxes).value_or(QJsonValue()).toArray();
    for (qsizetype word = first; word <= first + sought.count(' '); ++word) {
        const QJsonValue box = all.at(word);
        hit.rect |= QRect(box[0].toInt(), box[1].toInt(), box[2].toInt(), box[3].toInt());
    }
    return true;
}

Result<QString> soughtText(const SearchQuery &query)
{
    constexpr qsizetype longest = 1000;
    QString sought = QString(query.text).replace(u'\0', ' ').simplified();
    if (sought.isEmpty() || sought.size() > longest)
        return badInput("Give between 1 and %1 characters to search for.", longest);
    return sought;
}

QJsonObject SearchHit::toJson() const
{
    QJsonObject json{
        {"session", session}, {"time", timestampOf(moment)}, {"seq", seq}, {"kind", kind}, {"snippet", snippet}};
    if (!field.isEmpty())
        json["field"] = field;
    if (!rect.isNull())
        json["rect"] = QJsonArray{rect.x(), rect.y(), rect.width(), rect.height()};
    return json;
}

Result<SearchResult> searchFile(const QString &path, const SearchQuery &query)
{
    GB_LET(const QString sought, soughtText(query));
    GB_LET(SessionReader reader, SessionReader::open(path));
    SearchResult result;
    GB_TRY(reader.readEvents({.maxTextLength = maxSearchedTextLength}, [&](const Event &event) {
        for (const auto &[name, text] : searchedTexts(event)) {
            if (SearchHit hit{path, event.moment(), event.seq, event.kind.name(), name};
                locate(sought, text, {}, hit)) {
                if (result.hasMore = result.hits.size() >= query.limit; !result.hasMore)
                    result.hits += hit;
                break;
            }
        }
        return Result<>();
    }));
    return result;
}

} // namespace glovebox

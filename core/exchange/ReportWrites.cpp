#include "exchange/ReportParts.h"
#include "writes/SentFields.h"
#include "writes/WriteList.h"

namespace glovebox {

namespace {

Html fieldRows(const QList<SentField> &fields)
{
    Html rows;
    for (const SentField &field : fields) {
        rows += html("<dt>%1</dt><dd class='%2'>%3%4</dd>", elided(field.name, 100), field.wasTyped ? "typed" : "",
                     field.isFile ? "The file " : "", elided(field.value, 4000));
    }
    return html("<dl class='sent'>%1</dl>", rows);
}

Html reportedWrite(const SessionTimeline &timeline, const RecordedWrite &write)
{
    constexpr qsizetype maxInSight = 6;
    const SentFields fields = SentFields::of(write.fields);
    const QList<SentField> others = fields.shown.mid(maxInSight) + fields.folded;
    Html sent = fieldRows(fields.shown.mid(0, maxInSight));
    if (!others.isEmpty())
        sent +=
            html("<details><summary>%1</summary>%2</details>", counted(others.size(), "more field"), fieldRows(others));
    const Html cause =
        write.step.seq == 0 ? html("%1", write.cause()) : html("<a href='#e%1'>%2</a>", write.step.seq, write.cause());
    const Standing standing{!write.wasSent      ? "refused"
                            : write.hasFailed() ? "asked"
                                                : "plain",
                            write.wasSent && write.status == 0 ? "No answer" : write.answer()};
    return html("<li><time>%1</time><div><h3><span class='what'>%2</span>%3</h3><p class='remarks'>%4</p>%5"
                "<p class='remarks'>Step: <bdi>%6</bdi> · %7 <bdi>%8</bdi></p></div></li>\n",
                reportTime(timeline, momentOf(write.time)), write.headline, standing.badge(),
                html("<b>%1</b> · %2 %3%4", write.site, write.method, write.url,
                     write.omitted.isEmpty() ? QString() : " · " + write.omitted),
                sent, cause, write.wasSent ? "Allowed by:" : "Why:", write.decision());
}

Html reportedWrites(const SessionTimeline &timeline, const QList<RecordedWrite> &writes)
{
    Html items;
    for (const RecordedWrite &write : writes)
        items += reportedWrite(timeline, write);
    return html("<ol class='card writes'>\n%1</ol>", items);
}

} // namespace

Html reportWrites(const SessionTimeline &timeline, const WriteList &writes)
{
    Html sent = writes.sent().isEmpty() ? html("<p class='card calm'>No write to a server was recorded.</p>")
                                        : reportedWrites(timeline, writes.sent());
    for (const QString &caveat : writes.caveats())
        sent += html("<p class='remarks'>%1</p>", caveat);
    Html sections = html("<section id='writes'><h2>What it changed</h2>%1</section>\n", sent);
    if (!writes.refused().isEmpty()) {
        sections += html("<section id='refused-writes'><h2>Writes that were refused</h2>%1</section>\n",
                         reportedWrites(timeline, writes.refused()));
    }
    return sections;
}

} // namespace glovebox

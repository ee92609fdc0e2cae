#include "WritesCommand.h"

#include "Output.h"
#include "SessionCommands.h"
#include "client/SshLink.h"
#include "writes/SentFields.h"
#include "writes/WriteList.h"

namespace glovebox {

namespace {

enum class FieldDetail { Gist, Whole };

QStringList linesOfWrite(const RecordedWrite &write, FieldDetail detail)
{
    QStringList lines{formatted("%1  %2  %3", localTime(write.time, "HH:mm:ss"), visibleText(write.site),
                                visibleText(write.headline))};
    const auto add = [&lines](const QString &name, const QString &untrusted) {
        if (!untrusted.isEmpty())
            lines += "  " + name.leftJustified(12) + visibleText(untrusted);
    };
    const SentFields fields = SentFields::of(write.fields);
    add("Request", write.method + ' ' + write.url);
    if (detail == FieldDetail::Gist) {
        add("Fields", fields.gist(300));
    } else {
        for (const SentField &field : fields.shown + fields.folded)
            add(field.wasTyped ? "Typed" : "Field", field.line());
    }
    add("Left out", write.omitted);
    add("Step", write.step.seq == 0 ? write.cause() : formatted("%1 (event %2)", write.cause(), write.step.seq));
    add(write.wasSent ? "Allowed by" : "Why", write.decision());
    if (write.wasSent)
        add("Answer", write.answer());
    return lines;
}

QString textOfWrites(const WriteList &writes, FieldDetail detail)
{
    QStringList blocks;
    const auto addAll = [&](const QString &heading, const QList<RecordedWrite> &list) {
        blocks += formatted("%1: %2", heading, list.size());
        for (const RecordedWrite &write : list)
            blocks += linesOfWrite(write, detail).join('\n');
    };
    addAll("Writes sent", writes.sent());
    if (!writes.refused().isEmpty())
        addAll("Writes refused, and not sent", writes.refused());
    for (const QString &caveat : writes.caveats())
        blocks += visibleText(caveat);
    return blocks.join("\n\n");
}

Task<Result<int>> listWrites(Invocation invocation)
{
    GB_CO_LET(SessionReader reader, openSessionNamedIn(invocation));
    GB_CO_LET(const WriteList writes, WriteList::read(reader));
    if (!invocation.json) {
        printLine(textOfWrites(writes, invocation.has("--fields") ? FieldDetail::Whole : FieldDetail::Gist));
        co_return ExitDone;
    }
    for (const RecordedWrite &write : writes.sent() + writes.refused())
        printJson(write.toJson());
    for (const QString &caveat : writes.caveats())
        printNote(visibleText(caveat));
    co_return ExitDone;
}

Task<Result<>> noteWritesOnHost(SshHost host, QString id)
{
    GB_CO_LET(const auto link, co_await SshLink::open(host, {"--", "writes", id}));
    GuestOutput output(stderr);
    while (true) {
        GB_CO_LET(const QByteArray untrusted, co_await link->readSome(2min));
        if (untrusted.isEmpty())
            break;
        output.write(untrusted);
    }
    GB_CO_LET(const int status, link->exitStatus());
    if (status != ExitDone)
        co_return failure("%1", link->complaints());
    co_return {};
}

Result<> noteWritesHere(const Home &home, const QString &id)
{
    GB_LET(SessionReader reader, SessionReader::open(sessionPath(home.sessions(), id)));
    GB_LET(const WriteList writes, WriteList::read(reader));
    printNote(textOfWrites(writes, FieldDetail::Gist));
    return {};
}

} // namespace

Command writesCommand()
{
    return {"writes",
            "List what a session changed on servers, the step behind each write, and who allowed it",
            {Option::session(), Option::flag("--fields", "Print every field whole, a line each")},
            listWrites};
}

Task<> noteWritesOf(Invocation invocation, QString id)
{
    Result<> noted;
    if (invocation.host.isEmpty())
        noted = noteWritesHere(invocation.home, id);
    else
        noted = co_await noteWritesOnHost(invocation.sshHost(), id);
    if (!noted)
        printNote("Warning: its writes cannot be listed. " + noted.error().message);
}

} // namespace glovebox

#include "Output.h"
#include "Tools.h"
#include "base/Version.h"

namespace glovebox {

namespace {

QString roff(QString text)
{
    text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('`', "\\(ga");
    return text.startsWith('.') ? "\\&" + text : text;
}

QString manItem(const QString &term, const QString &meaning)
{
    return formatted(".TP\n%1\n%2\n", term, roff(meaning.endsWith('.') ? meaning : meaning + '.'));
}

QString manSections(const Commands &commands, const QString &parent)
{
    QString page;
    for (const Command &command : commands) {
        const QString name = parent + ' ' + command.name;
        QString usage = name;
        QString items;
        bool hasOptions = false;
        for (const Option &option : command.options) {
            if (option.names.startsWith('-')) {
                hasOptions = true;
                const QString value =
                    option.valueName.isEmpty() ? "" : formatted(" \\fI%1\\fR", roff(option.valueName));
                items += manItem(formatted("\\fB%1\\fR%2", roff(option.names).replace(',', ", "), value), option.help);
            } else {
                usage += ' ' + option.names + (option.takesManyArguments() ? "..." : "");
                items += manItem(formatted("\\fI%1\\fR", roff(option.names)), option.help);
            }
        }
        if (command.run || command.runAlone) {
            page += formatted(".SS \"%1\"\n%2\n%3", roff(usage + (hasOptions ? " [OPTIONS]" : "")),
                              roff(command.help + (command.help.endsWith('.') ? "" : ".")), items);
        }
        page += manSections(command.subcommands, name);
    }
    return page;
}

Task<Result<int>> manPageCommand(Invocation)
{
    QString page = formatted(R"roff(.TH GLOVEBOX 1 "" "Glovebox %1" "User Commands"
.nh
.ad l
.SH NAME
glovebox \- throwaway desktop VMs for computer-use agents
.SH SYNOPSIS
\fBglovebox\fR [\fB\-\-host\fR \fIUSER@SERVER\fR] [\fICOMMAND\fR] [\fIOPTIONS\fR]
.SH DESCRIPTION
Glovebox gives an agent a desktop in a virtual machine, shows the screen live, enforces a policy from outside the
guest, holds flagged actions for a person, and records the session.
Without a command, it opens the window.
Every command takes \fB\-\-help\fR, and those that list take \fB\-\-json\fR and then print one JSON object a line.
With \fB\-\-host\fR, a command acts on another machine, which it reaches with \fBssh\fR(1) and your configuration of it.
The window takes that option several times.
.SH COMMANDS
%2.SH "EXIT STATUS"
)roff",
                             productVersion(), manSections(allCommands(), "glovebox"));
    page += manItem("0", "Done") + manItem("1", "Failed") + manItem("2", "Bad usage or input") +
            manItem("3", "Refused by policy or a person");
    page += ".PP\n\\fBexec\\fR and \\fBrun\\fR pass on the status of their command.\n.SH ENVIRONMENT\n";
    page += manItem("\\fBGLOVEBOX_HOME\\fR", "A folder for all state, instead of the XDG folders");
    page += manItem(R"(\fBGLOVEBOX_URL\fR, \fBGLOVEBOX_MCP_URL\fR, \fBGLOVEBOX_CDP_URL\fR, \fBGLOVEBOX_TOKEN\fR, )"
                    R"(\fBGLOVEBOX_SANDBOX\fR)",
                    "Set by run for its command: the sandbox's REST, MCP and CDP addresses, its token and its id");
    printBytes(page.toUtf8());
    co_return ExitDone;
}

} // namespace

Commands manPageCommands()
{
    return {{"man", "Print the manual page as roff: glovebox man | man -l -", {}, manPageCommand}};
}

} // namespace glovebox

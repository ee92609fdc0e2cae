#include "base/Decoding.h"
#include "config/TomlValue.h"
#include "policy/Pattern.h"
#include "policy/RulePack.h"
#include "policy/ShellWords.h"

#include <QMultiHash>
#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

struct OutwardCommand {
    QString pack;
    std::optional<Pattern> match;
    std::optional<Pattern> unless;
    /// It is ordinary when aimed at the VM itself.
    bool mustBeRemote = false;
};

/// resources/rules/commands.toml explains the keys.
struct CommandKnowledge {
    QStringList wrappers, runners, shells, prose;
    std::optional<Pattern> harmless;
    QMultiHash<QString, OutwardCommand> byProgram;
};

Result<std::optional<Pattern>> optionalPattern(const TomlValue &value)
{
    if (!value.isPresent())
        return std::nullopt;
    GB_LET(const QString source, value.toText());
    return Pattern::compile(source);
}

Result<CommandKnowledge> readCommandKnowledge()
{
    const QList<std::pair<QString, QByteArray>> files{
#include "CommandPackFiles.inc"
    };
    GB_LET(const TomlValue root, TomlValue::parse(files.first().second, files.first().first));
    CommandKnowledge all;
    GB_LET(all.wrappers, root["wrappers"].toTextList());
    GB_LET(all.runners, root["runners"].toTextList());
    GB_LET(all.shells, root["shells"].toTextList());
    GB_LET(all.prose, root["prose"].toTextList());
    GB_LET(all.harmless, optionalPattern(root["harmless"]));
    for (const TomlValue &table : root["command"].oneOrMany()) {
        GB_TRY(table.expectTable({"pack", "programs", "match", "unless", "remote"}));
        OutwardCommand command;
        GB_LET(command.pack, table["pack"].toChoice(commandPacks));
        GB_LET(command.match, optionalPattern(table["match"]));
        GB_LET(command.unless, optionalPattern(table["unless"]));
        command.mustBeRemote = table["remote"].toBoolean().value_or(false);
        GB_LET(const QStringList programs, table["programs"].toTextList());
        for (const QString &program : programs)
            all.byProgram.insert(program, command);
    }
    return all;
}

const CommandKnowledge &commandKnowledge()
{
    static const Result<CommandKnowledge> read = readCommandKnowledge();
    if (!read)
        qFatal("%s", qPrintable(read.error().message));
    return *read;
}

QString programName(const QString &word)
{
    static const QRegularExpression version(R"((?<=^python3)\.\d+\z|@(latest|\d[\d.]*)\z)");
    return word.sliced(word.lastIndexOf('/') + 1).remove(version);
}

/// Where the command proper begins, after assignments and what only runs it.
qsizetype indexOfProgram(const QStringList &words)
{
    static const QRegularExpression assignment(R"(\A[A-Za-z_]\w*=)");
    static const QRegularExpression wrappersOption(R"(\A(-|\d|\{\}\z))");
    const CommandKnowledge &all = commandKnowledge();
    bool isWrapped = false;
    for (qsizetype at = 0; at < words.size(); ++at) {
        const QString name = programName(words[at]);
        const QString next = words.value(at + 1);
        if (name == "command" && next.toLower() == "-v")
            break;
        if (all.runners.contains(name) && QStringList{"-m", "run", "exec", "dlx"}.contains(next) &&
            all.byProgram.contains(words.value(at + 2)))
            return at + 2;
        if (all.byProgram.contains(name) || all.shells.contains(name))
            return at;
        const bool isOptionsValue = isWrapped && words[at - 1].size() == 2 && words[at - 1].startsWith('-');
        if (all.wrappers.contains(name))
            isWrapped = true;
        else if (!words[at].contains(assignment) && !isOptionsValue &&
                 !(isWrapped && words[at].contains(wrappersOption)))
            break;
    }
    return -1;
}

bool aimsAtTheVmOnly(const QStringList &arguments)
{
    static const QRegularExpression own(
        R"(\A(--host=|[a-z+]+://|(?i:tcp4?):)?([^/@\s]+@)?([\w-]+\.)*(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:[^@/]*)?([/,?].*)?\z)");
    static const QRegularExpression url(R"(\A[a-z+]+://)");
    const auto isOwn = [](const QString &word) { return word.contains(own); };
    return std::ranges::any_of(arguments, isOwn) &&
           std::ranges::none_of(arguments, [&](const QString &word) { return word.contains(url) && !isOwn(word); });
}

void addPacksOfProgram(const QString &program, const QStringList &arguments, QStringList &packs)
{
    // Patterns take a space for the start of an argument.
    QByteArray line;
    for (const QString &argument : arguments)
        line += ' ' + argument.simplified().toUtf8().replace(' ', '_');
    const CommandKnowledge &all = commandKnowledge();
    if (all.harmless && all.harmless->isFoundInBytes(line))
        return;
    for (const OutwardCommand &command : all.byProgram.values(program)) {
        if (!packs.contains(command.pack) && (!command.match || command.match->isFoundInBytes(line)) &&
            !(command.unless && command.unless->isFoundInBytes(line)) &&
            !(command.mustBeRemote && aimsAtTheVmOnly(arguments)))
            packs += command.pack;
    }
}

enum class MayBeProse { No, Yes };

void addPacksOfScript(const QString &script, MayBeProse mayBeProse, int depth, QStringList &packs)
{
    constexpr int deepestShell = 4;
    const CommandKnowledge &all = commandKnowledge();
    const auto isProse = [&](const QString &word) { return all.prose.contains(word); };
    for (const SimpleCommand &command : simpleCommands(script)) {
        const qsizetype start = indexOfProgram(command.words);
        if (start < 0 || (mayBeProse == MayBeProse::Yes && std::ranges::any_of(command.bareWords, isProse)))
            continue;
        const QString program = programName(command.words[start]);
        const QStringList arguments = command.words.sliced(start + 1);
        if (!all.shells.contains(program))
            addPacksOfProgram(program, arguments, packs);
        else if (depth < deepestShell)
            addPacksOfScript(arguments.join(program == "eval" ? ' ' : '\n'), MayBeProse::No, depth + 1, packs);
        else if (!arguments.isEmpty())
            packs = commandPacks; // What is not read could be anything.
    }
}

QStringList packsOfScript(const QString &script, MayBeProse mayBeProse)
{
    QStringList packs;
    addPacksOfScript(withPlainLineEnds(script), mayBeProse, 0, packs);
    return packs;
}

} // namespace

QStringList packsOf(const CommandIntent &command)
{
    return packsOfScript(command.command, MayBeProse::No);
}

QStringList packsOf(const TypeIntent &typed)
{
    // The command was judged when it was typed, and the Return after it is not a second question.
    if (typed.text.trimmed().isEmpty() && !packsOfScript(typed.before, MayBeProse::Yes).isEmpty())
        return {};
    // What came before may have gone elsewhere, like the "q" that leaves a pager.
    QStringList packs = packsOfScript(typed.before + typed.text, MayBeProse::Yes);
    if (!typed.before.isEmpty())
        packs += packsOfScript(typed.text, MayBeProse::Yes);
    packs.removeDuplicates();
    return packs;
}

} // namespace glovebox

#include "Output.h"
#include "Tools.h"
#include "action/Fields.h"
#include "image/Template.h"
#include "policy/PolicySource.h"
#include "record/SessionStore.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

// Each script asks the program, so that it stays true after an upgrade. With no answer, the shell offers files.
const QMap<QString, QString> &completionScripts()
{
    static const QMap<QString, QString> scripts{{"bash", R"sh(_glovebox() {
    mapfile -t COMPREPLY < <(glovebox completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _glovebox glovebox)sh"},
                                                {"zsh", R"sh(#compdef glovebox
_glovebox() {
    local -a found=(${(f)"$(glovebox completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    compadd -a found || _files
}
if [[ $funcstack[1] == _glovebox ]]; then _glovebox; else compdef _glovebox glovebox; fi)sh"},
                                                {"fish", R"sh(function __glovebox_words
    set -l word (commandline -ct)
    set -l before (commandline -opc)
    glovebox completion fish -- $before[2..] "$word" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$word"
end
complete -c glovebox -f -a '(__glovebox_words)')sh"}};
    return scripts;
}

bool isPositional(const Option &option)
{
    return !option.names.startsWith('-');
}

/// How far the words before the last have got.
struct CompletionPlace {
    Commands commands;
    const Command *command = nullptr;
    /// The option whose value, or the argument, that comes next.
    const Option *wanted = nullptr;

    static CompletionPlace after(const Commands &all, const QStringList &words)
    {
        CompletionPlace place{all};
        const Commands *level = &all;
        size_t arguments = 0;
        for (const QString &word : words) {
            // Bash splits --option=value into three words.
            if (word == "=" || std::exchange(place.wanted, nullptr))
                continue;
            static const Option host = Option::value("--host", {}, {});
            if (word == host.names) {
                place.wanted = &host;
            } else if (const auto named = std::ranges::find(*level, word, &Command::name);
                       named != level->end() && arguments == 0) {
                place.command = &*named;
                level = &named->subcommands;
            } else if (!word.startsWith('-')) {
                ++arguments;
            } else if (place.command) {
                for (const Option &option : place.command->options) {
                    if (option.kind != Option::Kind::Flag && option.names.split(',').contains(word))
                        place.wanted = &option;
                }
            }
        }
        place.commands = arguments == 0 ? *level : Commands();
        for (size_t index = 0; place.command && !place.wanted && index < place.command->options.size(); ++index) {
            const Option &option = place.command->options[index];
            if (isPositional(option) && (option.takesManyArguments() || arguments-- == 0))
                place.wanted = &option;
        }
        return place;
    }
};

/// With --host, this machine's ids would be wrong, and a key press is no reason to log in.
bool namesState(const Option &option)
{
    return QStringList{"ID", "--sandbox", "REQUEST", "SESSION", "--template"}.contains(option.names);
}

Task<QStringList> valuesOfOption(Invocation invocation, Option option)
{
    static const QMap<QString, QString> listedByEngine{{"ID", "sandbox.list sandboxes"},
                                                       {"--sandbox", "sandbox.list sandboxes"},
                                                       {"REQUEST", "approval.list approvals"}};
    QStringList values;
    if (const QStringList method = listedByEngine.value(option.names).split(' '); method.size() == 2) {
        for (const QJsonValue item : (co_await invocation.listFromEngine(method[0], method[1])).value_or(QJsonArray()))
            values += item["id"].toString();
    } else if (option.names == "SESSION") {
        for (const QFileInfo &file : SessionStore(invocation.home).files())
            values += file.completeBaseName();
    } else if (option.names == "POLICY" || option.names == "--policy") {
        values = builtInPolicyNames();
    } else if (option.names == "--template") {
        values = builtInTemplateNames(invocation.home) + userTemplateNames(invocation.home);
    } else {
        // A help text that is a list of choices, as in "a (the default), b or c".
        static const QRegularExpression remark(R"( \([^)]*\))");
        static const QRegularExpression choices(R"(\A[a-z]+(, [a-z]+)* or [a-z]+\z)");
        if (const QString list = option.help.remove(remark); list.contains(choices))
            values = QString(list).replace(" or ", ", ").split(", ");
    }
    co_return values;
}

Task<QStringList> completionsOf(Invocation invocation)
{
    QStringList words = invocation.trailing;
    QString last = words.takeLast();
    if (last == "=")
        last.clear();
    if (words.contains("--"))
        co_return {};
    const Commands all = allCommands();
    const CompletionPlace place = CompletionPlace::after(all, words);
    QStringList candidates;
    if (last.startsWith('-')) {
        candidates = {"--help", "--host", "--json"};
        for (const Option &option : place.command ? place.command->options : std::vector<Option>())
            candidates += isPositional(option) ? QStringList() : option.names.split(',');
    } else if (place.wanted &&
               (words.filter(QRegularExpression("^--host(=|$)")).isEmpty() || !namesState(*place.wanted))) {
        candidates = co_await valuesOfOption(invocation, *place.wanted);
    }
    if (!place.wanted || isPositional(*place.wanted)) {
        for (const Command &command : place.commands)
            candidates += command.name;
    }
    // The shell puts these on the command line unquoted.
    static const QRegularExpression plain(R"(\A[\w.-]+\z)");
    candidates.removeIf([&last](const QString &one) { return !one.startsWith(last) || !one.contains(plain); });
    candidates.removeDuplicates();
    co_return candidates;
}

Task<Result<int>> completionCommand(Invocation invocation)
{
    GB_CO_LET(const QString shell,
              Fields({{"shell", invocation.value("SHELL")}}).choice("shell", completionScripts().keys()));
    if (invocation.trailing.isEmpty()) {
        printLine(completionScripts()[shell]);
        co_return ExitDone;
    }
    for (const QString &candidate : co_await completionsOf(invocation))
        printLine(candidate);
    co_return ExitDone;
}

} // namespace

Commands completionCommands()
{
    return {{.name = "completion",
             .help = "Print a shell's completion script",
             .options = {Option::argument("SHELL", "bash, zsh or fish")},
             .run = completionCommand,
             .takesTrailing = true}};
}

} // namespace glovebox

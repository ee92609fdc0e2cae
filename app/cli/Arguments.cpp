#include "Arguments.h"

#include "Output.h"
#include "base/Version.h"

#include <CLI/CLI.hpp>

#include <span>

namespace glovebox {

namespace {

void declareOption(CLI::App &parser, const Option &option)
{
    const std::string names = option.names.toStdString();
    const std::string help = option.help.toStdString();
    if (option.kind == Option::Kind::Flag) {
        parser.add_flag(names)->description(help);
        return;
    }
    CLI::Option *added = parser.add_option(names)->description(help)->type_name(option.valueName.toStdString());
    if (option.kind == Option::Kind::Values)
        added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.takesManyArguments())
        added->expected(1, -1)->allow_extra_args();
    added->required(option.kind == Option::Kind::Argument || option.kind == Option::Kind::Arguments);
}

/// `secret add` has a --host of another meaning. The machine is then named before the command.
bool hasOwnHostOption(const Command *command)
{
    return command && std::ranges::find(command->options, "--host", &Option::names) != command->options.end();
}

/// The commands for one job, under its heading in `glovebox --help`.
struct HelpGroup {
    QString heading;
    QStringList commands;
};

/// The first steps first. A command that none of them names is listed under the last.
const QList<HelpGroup> &helpGroups()
{
    static const QList<HelpGroup> groups{
        {"First steps", {"doctor", "demo", "mcp", "run"}},
        {"Sandboxes", {"new", "list", "rm", "screenshot", "exec", "act", "endpoint", "usage"}},
        {"Deciding and stepping in",
         {"approvals", "approve", "deny", "grants", "pause", "takeover", "resume", "halt", "web"}},
        {"What happened", {"writes", "sessions", "log", "replay", "search"}},
        {"What is allowed", {"policy", "network", "secret"}},
        {"Files and the clipboard", {"cp", "downloads", "clipboard"}},
        {"Saving and going back", {"checkpoint", "checkpoints", "rewind", "fork", "reset", "keep", "disk", "template"}},
        {"Evidence", {"verify", "key", "redact", "export", "import", "rerun", "eval"}},
        {"The engine and the shell", {"status", "serve", "stop", "relay", "completion", "man"}}};
    return groups;
}

/// The commands in the order of the help, each with its heading there.
std::vector<std::pair<const Command *, QString>> inHelpOrder(std::span<const Command> commands, bool isTopLevel)
{
    std::vector<std::pair<const Command *, QString>> ordered;
    for (const HelpGroup &group : isTopLevel ? helpGroups() : QList<HelpGroup>()) {
        for (const QString &name : group.commands) {
            if (const auto command = std::ranges::find(commands, name, &Command::name); command != commands.end())
                ordered.emplace_back(&*command, group.heading);
        }
    }
    for (const Command &command : commands) {
        if (std::ranges::none_of(ordered, [&command](const auto &placed) { return placed.first == &command; }))
            ordered.emplace_back(&command, isTopLevel ? helpGroups().last().heading : "Subcommands");
    }
    return ordered;
}

void declareCommands(CLI::App &parser, std::span<const Command> commands, const Command *owner)
{
    if (!hasOwnHostOption(owner))
        declareOption(parser, {Option::Kind::Values, "--host", "Act on another machine, over ssh", "USER@SERVER"});
    parser.add_flag("--json")->description("Print JSON, one object a line");
    parser.require_subcommand(0, 1);
    for (const auto &[command, heading] : inHelpOrder(commands, owner == nullptr)) {
        CLI::App *subparser = parser.add_subcommand(command->name.toStdString(), command->help.toStdString());
        subparser->group(heading.toStdString());
        for (const Option &option : command->options)
            declareOption(*subparser, option);
        declareCommands(*subparser, command->subcommands, command);
    }
}

void collectChoice(const CLI::App &parser, std::span<const Command> commands, Chosen &chosen)
{
    chosen.invocation.json = chosen.invocation.json || parser.count("--json") > 0;
    if (!hasOwnHostOption(chosen.command)) {
        for (const std::string &host : parser.get_option("--host")->results())
            chosen.hosts += QString::fromStdString(host);
    }
    for (const Command &command : commands) {
        const CLI::App *subparser = parser.get_subcommand(command.name.toStdString());
        if (!subparser->parsed())
            continue;
        chosen.command = &command;
        chosen.words += command.name;
        for (const Option &option : command.options) {
            const QString name = option.names.section(',', -1);
            for (const std::string &value : subparser->get_option(name.toStdString())->results())
                chosen.invocation.given[name] += QString::fromStdString(value);
        }
        collectChoice(*subparser, command.subcommands, chosen);
    }
}

QStringList namesOfCommands(const Commands &commands)
{
    QStringList names;
    for (const Command &command : commands)
        names += command.name;
    return names;
}

Result<> settleHost(Chosen &chosen)
{
    chosen.hosts.removeDuplicates();
    for (const QString &host : std::as_const(chosen.hosts))
        GB_TRY(checkDestination(host));
    if (chosen.command && chosen.hosts.size() > 1)
        return badInput("A command acts on one machine. Only the window takes --host more than once.");
    chosen.invocation.host = chosen.hosts.value(0);
    return {};
}

} // namespace

QString commandNameIn(const std::vector<std::string> &arguments)
{
    for (size_t index = 0; index < arguments.size(); index += arguments[index] == "--host" ? 2 : 1) {
        if (!arguments[index].starts_with('-'))
            return QString::fromStdString(arguments[index]);
    }
    return {};
}

std::variant<Chosen, int> parseArguments(const Commands &commands, std::vector<std::string> arguments)
{
    Chosen chosen{.invocation = {.home = Home::fromEnvironment()}};
    const QString name = commandNameIn(arguments);
    const auto named = std::ranges::find(commands, name, &Command::name);
    if (!name.isEmpty() && named == commands.end()) {
        printError(formatted("Unknown command %1.%2 `glovebox --help` lists them.", inQuotes(name),
                             didYouMean(name, namesOfCommands(commands))));
        return ExitBadInput;
    }
    // CLI11 would read brackets and commas in these words as lists.
    const auto isChosenWithTrailing = [&arguments](const Command &subcommand) {
        return subcommand.takesTrailing && std::ranges::count(arguments, subcommand.name.toStdString()) > 0;
    };
    const bool takesTrailing = named != commands.end() &&
                               (named->takesTrailing || std::ranges::any_of(named->subcommands, isChosenWithTrailing));
    if (const auto dashes = std::ranges::find(arguments, "--"); takesTrailing && dashes != arguments.end()) {
        std::transform(dashes + 1, arguments.end(), std::back_inserter(chosen.invocation.trailing),
                       QString::fromStdString);
        arguments.erase(dashes, arguments.end());
    }

    CLI::App parser("Throwaway desktop VMs for computer-use agents: watched live, held for approval, logged.\n"
                    "Without a command, it opens the window.",
                    "glovebox");
    parser.set_version_flag("--version", "glovebox " + productVersion().toStdString());
    // Declaring them all would take as long as a short command does.
    std::span<const Command> declared(commands);
    if (named != commands.end())
        declared = {&*named, 1};
    else if (arguments == std::vector<std::string>{"--version"})
        declared = {};
    declareCommands(parser, declared, nullptr);
    parser.footer("Exit status: 0 done, 1 failed, 2 bad usage or input, 3 refused by policy or a person.");
    try {
        std::ranges::reverse(arguments);
        parser.parse(arguments);
    } catch (const CLI::Success &success) {
        return parser.exit(success);
    } catch (const CLI::ParseError &error) {
        printError(formatted("%1. %2See `%3 --help`.", visibleText(error.what()),
                             takesTrailing ? "Put -- before the command to run. " : "",
                             ("glovebox " + name).trimmed()));
        return ExitBadInput;
    }
    collectChoice(parser, declared, chosen);
    if (chosen.command && !chosen.command->run && !chosen.command->runAlone) {
        printError(formatted("`glovebox %1` needs one of: %2.", name,
                             namesOfCommands(chosen.command->subcommands).join(", ")));
        return ExitBadInput;
    }
    if (const Result<> settled = settleHost(chosen); !settled) {
        printError(settled.error().message);
        return ExitBadInput;
    }
    return chosen;
}

} // namespace glovebox

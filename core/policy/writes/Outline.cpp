#include "policy/writes/Outline.h"

#include "base/Ids.h"
#include "policy/writes/Vocabulary.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

using Role = RequestOutline::Role;

bool isIdentifier(const QString &segment)
{
    static const Pattern shape = *Pattern::compile(R"([0-9]+|[0-9a-f-]{8,}|[a-z]{1,8}[-_][0-9]+)", "i");
    return shape.matchesWhole(segment) && std::ranges::any_of(segment, [](QChar one) { return one.isDigit(); });
}

void readPath(const QString &path, RequestOutline &outline)
{
    static const QStringList scripts{"php", "asp", "aspx", "ashx", "jsp", "cgi", "pl", "cfm", "do", "action"};
    static const QRegularExpression extension(R"((?<=.)\.([a-z][a-z0-9]{0,5})\z)");
    const RequestVocabulary &words = requestVocabulary();
    bool &endsInIdentifier = outline.endsInIdentifier;
    for (QString segment : path.split('/', Qt::SkipEmptyParts)) {
        outline.continuesAfterScript = outline.continuesAfterScript || scripts.contains(outline.extension);
        endsInIdentifier = isIdentifier(segment);
        outline.hasIdentifier = outline.hasIdentifier || endsInIdentifier;
        outline.pathPattern += '/' + (endsInIdentifier ? "*" : QString(segment.toUtf8().toPercentEncoding(":@,;=+")));
        outline.extension = extension.match(segment).captured(1);
        // What follows the dot may be the verb, as in "files.delete".
        if (!outline.extension.isEmpty() && words.verbsIn(outline.extension).isEmpty())
            segment.chop(outline.extension.size() + 1);
        // A repository's name says nothing of the request.
        if (!endsInIdentifier)
            outline.segments += outline.extension == "git" ? "git" : plainName(segment);
    }
    if (outline.pathPattern.isEmpty())
        outline.pathPattern = "/";
    const QString last = outline.segments.value(outline.segments.size() - 1);
    outline.isPlainDispatcher = !endsInIdentifier && (last.isEmpty() || words.dispatchers.has(last));
    outline.isDispatcher =
        outline.isPlainDispatcher || (scripts.contains(outline.extension) && !words.things.has(last));
}

RequestOutline::Part partOf(const Field &field)
{
    const RequestVocabulary &words = requestVocabulary();
    constexpr qsizetype maxWordLength = 200;
    RequestOutline::Part part{.name = plainName(field.name), .value = field.value, .isFile = field.isFile};
    const auto says = [&part](Role role, const QString &word) {
        part.role = role;
        part.word = plainName(word.left(maxWordLength));
    };
    const bool keepsCachesAway = field.value.isEmpty() && field.name.toLongLong() != 0;
    // Some JSON-RPC servers have this one method, and the real one among its parameters.
    const bool onlyCalls = part.name == "method" && field.value == "call";
    if (field.name == "_method" || keepsCachesAway || onlyCalls) {
        part.role = Role::Neutral;
        return part;
    }
    if (words.tokenFields.has(part.name))
        part.role = Role::Token;
    else if (words.actionFields.has(part.name) ||
             (words.hintFields.has(part.name) && !words.verbsIn(plainName(field.value.left(maxWordLength))).isEmpty()))
        says(Role::Action, field.value);
    // A button named "do[save]".
    else if (field.name.contains('.') && words.actionFields.has(plainName(field.name.section('.', 0, 0))))
        says(Role::Action, field.name.section('.', 1));
    else if (words.sectionFields.has(part.name))
        says(Role::Section, isIdentifier(field.value) ? QString() : field.value);
    else if (words.neutralFields.has(part.name))
        part.role = Role::Neutral;
    return part;
}

/// An editor's form is sent to the editor's own address, "?do=edit", and its button, "do[save]", takes that field's
/// place.
void yieldToButtons(QList<RequestOutline::Part> &parts)
{
    const auto isEditor = [](const auto &part) {
        return part.isInQuery && part.role == Role::Action && part.word == "edit";
    };
    const auto editor = std::ranges::find_if(parts, isEditor);
    const auto replacesIt = [&](const auto &part) {
        return !part.isInQuery && part.role == Role::Action && part.name == editor->name + '_' + part.word;
    };
    if (editor != parts.end() && std::ranges::any_of(parts, replacesIt))
        editor->role = Role::Neutral;
}

void readGraphQl(RequestOutline &outline)
{
    static const QRegularExpression hashInJson(R"re("sha256Hash"\s*:\s*"([^"]*)")re");
    RequestOutline::GraphQl found;
    QList<RequestOutline::Part> parts = outline.parts;
    for (RequestOutline::Part &part : parts) {
        if (part.name == "query") {
            const auto operations = parseGraphQl(part.value);
            if (!operations)
                continue;
            found.operations += *operations;
            found.ownHashes += sha256(part.value.toUtf8()).toHex();
        } else if (part.name == "operation_name") {
            if (!part.value.isEmpty() && part.value != "null")
                found.operationNames += part.value;
        } else if (part.name.startsWith("extensions")) {
            if (part.name.endsWith("hash"))
                found.namedHashes += part.value;
            for (const QRegularExpressionMatch &match : hashInJson.globalMatch(part.value))
                found.namedHashes += match.captured(1);
        } else if (!part.name.startsWith("variables")) {
            continue;
        }
        part.role = Role::GraphQl;
    }
    // Clients repeat the operation's name, for their logs.
    for (RequestOutline::Part &part : parts) {
        if (QStringList{"id", "op", "opname"}.contains(part.name) && !part.value.isEmpty() &&
            std::ranges::find(found.operations, part.value, &GraphQlOperation::name) != found.operations.end())
            part.role = Role::GraphQl;
    }
    if (!found.operations.isEmpty() || !found.namedHashes.isEmpty()) {
        outline.graphQl = found;
        outline.parts = parts;
    }
}

} // namespace

RequestOutline RequestOutline::of(const Request &request)
{
    RequestOutline outline;
    readPath(request.path, outline);
    for (const Field &field : request.fields) {
        const bool isInQuery = outline.parts.size() < request.queryFieldCount;
        outline.parts.emplace_back(partOf(field)).isInQuery = isInQuery;
    }
    for (const QString &action : request.headerActions)
        outline.parts += partOf({"action", action});
    yieldToButtons(outline.parts);
    readGraphQl(outline);
    return outline;
}

bool isSwitchedOn(const QString &value)
{
    return !QStringList{"", "0", "false", "null", "no", "off"}.contains(value, Qt::CaseInsensitive);
}

QStringList sqlVerbsIn(const QString &untrusted)
{
    static const QRegularExpression verb(
        R"(\b(alter|analyze|attach|call|copy|create|delete|do|drop|exec|execute|grant|insert|into|load|merge|pragma|remove|)"
        R"(rename|replace|revoke|select|set|show|truncate|update|vacuum)\b)",
        QRegularExpression::CaseInsensitiveOption);
    QSet<QString> found;
    for (const QRegularExpressionMatch &match : verb.globalMatch(untrusted))
        found += match.captured().toLower();
    QStringList verbs = found.values();
    verbs.sort();
    return verbs;
}

bool isSqlStatement(const QString &untrusted)
{
    static const Pattern statement = *Pattern::compile(
        R"((\A|[;)]|\*/|--.*\n)\s*((drop|alter|create|rename|truncate)\W+(\w+\s+)??)"
        R"((?-i:TABLE|DATABASE)\b|(drop|alter|create|rename|truncate)\W+(table|database|schema|view|index|user|role)\b|)"
        R"(delete\W+from\b|(insert|replace|merge)\W+into\b|update\s+\S+\s+set\b|(grant|revoke)\b.*\bon\b.*\b(to|from)\b|)"
        R"(select\s*(\*|\w+\(|[\w.]+\s*,|[\w.]+\s+from\b)|(vacuum|flushall)\s*(;|\z)|pragma\s|(call|exec)\s+[\w.]+\())",
        "is");
    return statement.isFoundIn(untrusted);
}

bool isWritingProgram(const RequestOutline &outline, const RequestOutline::Part &part)
{
    const RequestVocabulary &words = requestVocabulary();
    // A field or an endpoint of this name takes a language, where a search takes words.
    const bool isLanguage =
        part.name.startsWith("sql") || (!outline.segments.isEmpty() && outline.segments.last().startsWith("quer"));
    if (!isLanguage && !(words.programFields.has(part.name) && isSqlStatement(part.value)))
        return false;
    const auto writes = [](const QString &verb) { return verb != "select" && verb != "show"; };
    return std::ranges::any_of(sqlVerbsIn(part.value), writes);
}

} // namespace glovebox

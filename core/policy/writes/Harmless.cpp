#include "policy/writes/Harmless.h"

#include "policy/writes/Vocabulary.h"

#include <algorithm>

namespace glovebox {

namespace {

using Part = RequestOutline::Part;

bool hasForeignVerb(const QString &plain, const HarmlessShape &shape)
{
    const auto isOwn = [&shape](const QString &verb) {
        const auto spellsIt = [&verb](const QString &entry) { return plainName(entry).split('_').contains(verb); };
        return shape.verbs.has(verb) || std::ranges::any_of(shape.paths.entries() + shape.actions.entries(), spellsIt);
    };
    return !std::ranges::all_of(requestVocabulary().verbsIn(plain), isOwn);
}

bool pathNamesShape(const RequestOutline &outline, const HarmlessShape &shape)
{
    static const QStringList formats{"", "json", "js", "xml", "htm", "html", "php", "asp", "aspx", "jsp", "cgi", "do"};
    const QStringList &segments = outline.segments;
    const auto isContainer = [](const QString &segment) { return requestVocabulary().containers.has(segment); };
    // A password that is sent to one of many things is set, and not checked.
    if (segments.isEmpty() || outline.endsInIdentifier || (outline.hasIdentifier && !shape.needs.isEmpty()) ||
        !formats.contains(outline.extension) || std::ranges::any_of(segments, isContainer))
        return false;
    return shape.paths.has(segments.last()) || (segments.size() > 1 && shape.paths.has(segments.last(2).join('/')));
}

/// An endpoint with a job of its own may ignore a field that names another.
bool partNamesShape(const RequestOutline &outline, const Part &part, const HarmlessShape &shape)
{
    if (part.role == RequestOutline::Role::Action || part.role == RequestOutline::Role::Section)
        return outline.isDispatcher && shape.actions.has(part.word);
    return outline.isPlainDispatcher && part.role == RequestOutline::Role::Data && isSwitchedOn(part.value) &&
           shape.actions.has(part.name);
}

/// `isOpen`: the path has named the shape, so a field that is not listed cannot lead the request elsewhere.
bool dataFitsShape(const Part &part, const HarmlessShape &shape, bool isOpen)
{
    constexpr qsizetype maxCriterionLength = 1000;
    const RequestVocabulary &words = requestVocabulary();
    const bool isListed = shape.fields.has(part.name) || shape.actions.has(part.name);
    if (part.isFile || (part.name == "to" && part.value.contains('@')) ||
        (!words.contentFields.has(part.name) && !words.passwordFields.has(part.name) && isSqlStatement(part.value)))
        return false;
    // A wildcard in the list must not take in "new_password".
    if (hasForeignVerb(part.name, shape) && !shape.fields.entries().contains(part.name) &&
        !(part.name.endsWith("submit") && shape.fields.has(part.name)))
        return false;
    if (isListed)
        return true;
    // A server may act on a bare name in the query.
    if (part.value.isEmpty())
        return isOpen || !part.isInQuery || !shape.needs.isEmpty();
    return isOpen && shape.takesOtherFields && part.value.size() <= maxCriterionLength &&
           !words.contentFields.has(part.name) && !words.passwordFields.has(part.name) &&
           !words.programFields.has(part.name);
}

bool partFitsShape(const Part &part, const HarmlessShape &shape, bool isOpen)
{
    switch (part.role) {
    case RequestOutline::Role::Action:
        return (part.value.isEmpty() && part.word.isEmpty()) ||
               (shape.actions.has(part.word) && !hasForeignVerb(part.word, shape) && !part.word.contains("_and_"));
    case RequestOutline::Role::Section:
        return !hasForeignVerb(part.word, shape);
    case RequestOutline::Role::Data:
        return dataFitsShape(part, shape, isOpen);
    case RequestOutline::Role::GraphQl:
        return false;
    default:
        return !part.isFile;
    }
}

bool pathHasForeignVerb(const RequestOutline &outline, const HarmlessShape &shape)
{
    return std::ranges::any_of(outline.segments, [&](const QString &one) { return hasForeignVerb(one, shape); });
}

} // namespace

bool fitsShape(const RequestOutline &outline, const HarmlessShape &shape)
{
    const QList<Part> &parts = outline.parts;
    const RequestVocabulary &words = requestVocabulary();
    const bool byPath = pathNamesShape(outline, shape);
    const bool byAction =
        std::ranges::any_of(parts, [&](const Part &part) { return partNamesShape(outline, part, shape); });
    const auto leadsElsewhere = [](const Part &part) {
        return (part.isInQuery && part.role == RequestOutline::Role::Data) ||
               (part.role == RequestOutline::Role::Section && !part.word.isEmpty());
    };
    const bool byFields =
        outline.isPlainDispatcher && shape.paths.has("/") && std::ranges::none_of(parts, leadsElsewhere);
    if ((!byPath && !byAction && !byFields) || pathHasForeignVerb(outline, shape))
        return false;

    const bool isOpen = byPath && !outline.continuesAfterScript;
    const auto fits = [&](const Part &part) {
        return partFitsShape(part, shape, isOpen) && !isWritingProgram(outline, part);
    };
    const auto isNeeded = [&](const Part &part) {
        return !part.isInQuery && !part.value.isEmpty() && shape.needs.has(part.name);
    };
    // A second password is a new one.
    const auto isPassword = [&](const Part &part) {
        return !part.value.isEmpty() && words.passwordFields.has(part.name);
    };
    return std::ranges::all_of(parts, fits) && (shape.needs.isEmpty() || std::ranges::any_of(parts, isNeeded)) &&
           std::ranges::count_if(parts, isPassword) <= 1;
}

bool isGraphQlQuery(const RequestOutline &outline, const QSet<QString> &knownQueries)
{
    if (!outline.graphQl)
        return false;
    const RequestOutline::GraphQl &graphQl = *outline.graphQl;
    const auto isEndpoint = [](const QString &segment) { return requestVocabulary().graphQlPaths.has(segment); };
    const auto isQuery = [](const GraphQlOperation &operation) { return operation.type == "query"; };
    const auto isKnown = [&](const QString &hash) {
        return graphQl.ownHashes.contains(hash) || knownQueries.contains(hash);
    };
    const auto isUndefined = [&](const QString &name) {
        return std::ranges::find(graphQl.operations, name, &GraphQlOperation::name) == graphQl.operations.end();
    };
    const auto belongs = [](const Part &part) {
        return !part.isFile && (part.role == RequestOutline::Role::GraphQl ||
                                part.role == RequestOutline::Role::Token || part.role == RequestOutline::Role::Neutral);
    };
    return (outline.isDispatcher || std::ranges::any_of(outline.segments, isEndpoint)) &&
           !pathHasForeignVerb(outline, {}) && std::ranges::all_of(outline.parts, belongs) &&
           std::ranges::all_of(graphQl.operations, isQuery) && std::ranges::all_of(graphQl.namedHashes, isKnown) &&
           // Some servers find a stored operation by its name alone.
           std::ranges::count_if(graphQl.operationNames, isUndefined) <= graphQl.namedHashes.size();
}

} // namespace glovebox

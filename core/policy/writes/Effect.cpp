#include "policy/writes/Effect.h"

#include "base/Ids.h"
#include "base/Units.h"
#include "policy/writes/ActingLinks.h"
#include "policy/writes/Harmless.h"
#include "policy/writes/Vocabulary.h"

#include <algorithm>

namespace glovebox {

namespace {

QString shortHash(const QString &text)
{
    return sha256(text.toUtf8()).toHex().left(16);
}

QString sortedAndJoined(QStringList words, QChar separator)
{
    words.removeDuplicates();
    words.sort();
    return words.join(separator);
}

/// The parts of a request that say what is to be done.
struct ActionTerms {
    QStringList terms;
    QStringList forPerson;
    QStringList verbs;
    bool namesAction = false;
    /// It carries a program, or an action that is more than a word.
    bool isOpenEnded = false;
    bool marksDraft = false;

    void addPart(const RequestOutline::Part &part);
    void addGraphQl(const RequestOutline::GraphQl &graphQl);
};

void ActionTerms::addPart(const RequestOutline::Part &part)
{
    constexpr qsizetype maxActionLength = 64;
    const RequestVocabulary &words = requestVocabulary();
    const bool isAction = part.role == RequestOutline::Role::Action;
    if ((isAction || part.role == RequestOutline::Role::Section) && !part.word.isEmpty()) {
        const bool isButton = isAction && !words.actionFields.has(part.name);
        const bool isText = !isButton && (part.value.size() > maxActionLength || part.value.count(' ') > 1);
        const QString word = isText ? part.word.section('_', 0, 0).left(maxActionLength) + "…" : part.word;
        terms += (isButton ? part.name.section('_', 0, 0) : part.name) + '=' + word;
        verbs += words.verbsIn(word);
        if (isAction)
            forPerson += word;
        namesAction = namesAction || isAction || !words.verbsIn(word).isEmpty();
        isOpenEnded = isOpenEnded || isText;
        marksDraft = marksDraft || (isAction && words.autosaveWords.has(word));
    } else if (part.role != RequestOutline::Role::Data) {
        return;
    } else if (words.programFields.has(part.name) && !part.value.isEmpty()) {
        const QStringList sql = sqlVerbsIn(part.value);
        terms += part.name + ':' + sql.join('+');
        verbs += sql;
        isOpenEnded = true;
    } else if (words.autosaveWords.has(part.name) && part.name != "lock") {
        marksDraft = marksDraft || isSwitchedOn(part.value);
    } else if (const QStringList own = words.verbsIn(part.name); !own.isEmpty() && !part.name.startsWith("content_")) {
        // A form has its unticked options too.
        if (part.value.isEmpty() ? !part.isInQuery && own != QStringList{part.name} : !isSwitchedOn(part.value))
            return;
        terms += own;
        verbs += own;
        // Every button of a form may have that name.
        namesAction = namesAction || own != QStringList{"submit"};
    }
}

void ActionTerms::addGraphQl(const RequestOutline::GraphQl &graphQl)
{
    for (const GraphQlOperation &operation : graphQl.operations) {
        terms += operation.type + ':' + sortedAndJoined(operation.fields, '+');
        isOpenEnded = isOpenEnded || operation.fields.contains("...");
        if (operation.type != "query") {
            forPerson += operation.fields;
            verbs += requestVocabulary().verbsIn(plainName(operation.fields.join('_')));
        }
    }
    for (const QString &hash : graphQl.namedHashes) {
        if (!graphQl.ownHashes.contains(hash))
            terms += "stored:" + shortHash(hash);
    }
    namesAction = true;
}

QString fieldNamesOf(const RequestOutline &outline)
{
    QStringList names;
    for (const RequestOutline::Part &part : outline.parts) {
        if (part.role == RequestOutline::Role::Data && !part.value.isEmpty())
            names += part.name;
    }
    return sortedAndJoined(names, ',');
}

/// Empty unless it saves a document. Only the document's text and the bookkeeping may differ within a series.
QString seriesOf(const Request &request, const RequestOutline &outline, const QString &shape)
{
    const RequestVocabulary &words = requestVocabulary();
    QStringList fixed{request.path};
    bool hasContent = false;
    for (const RequestOutline::Part &part : outline.parts) {
        if (part.role != RequestOutline::Role::Data || part.value.isEmpty())
            continue;
        if (part.isFile || words.passwordFields.has(part.name))
            return {};
        if (words.contentFields.has(part.name))
            hasContent = true;
        else if (!words.revisionFields.has(part.name))
            fixed += part.name + '=' + shortHash(part.value);
    }
    return hasContent ? shape + " autosave:" + shortHash(sortedAndJoined(fixed, '\n')) : QString();
}

void describeAction(const Request &request, const RequestOutline &outline, RequestEffect &effect)
{
    constexpr qsizetype maxShapeLength = 300;
    const RequestVocabulary &words = requestVocabulary();
    ActionTerms action;
    for (const RequestOutline::Part &part : outline.parts)
        action.addPart(part);
    if (outline.graphQl)
        action.addGraphQl(*outline.graphQl);
    for (const QString &segment : outline.segments)
        action.verbs += words.verbsIn(segment);
    const QString ending = outline.segments.value(outline.segments.size() - 1);
    const bool pathSaysWhat = !outline.isDispatcher && !outline.segments.isEmpty();
    const QStringList methods = request.possibleMethods();

    effect.action = sortedAndJoined(action.forPerson, ' ');
    effect.deletes = methods.contains("DELETE") || std::ranges::any_of(action.verbs, [&](const QString &verb) {
                         return words.deletingVerbs.contains(verb);
                     });
    const bool isLegible = !action.isOpenEnded && request.unreadable.isEmpty() && !request.hasAmbiguousPath;
    effect.hasAction = (action.namesAction || pathSaysWhat) && isLegible;
    const bool namesFile = !outline.extension.isEmpty() && outline.extension != "json" && !outline.isDispatcher;
    effect.isMarkedAsDraft = action.marksDraft || (!namesFile && ending != "lock" && words.autosaveWords.has(ending));
    if (effect.isMarkedAsDraft)
        action.terms += "draft";
    if (!request.unreadable.isEmpty() || request.hasAmbiguousPath)
        action.terms += "unreadable";
    else if (const QString names = effect.hasAction ? QString() : fieldNamesOf(outline); !names.isEmpty())
        action.terms += "fields:" + names;
    effect.shape = QString(QString(methods.join('+').toUtf8().toPercentEncoding("+")) + ' ' + outline.pathPattern +
                           ' ' + sortedAndJoined(action.terms, ' '))
                       .trimmed();
    if (effect.shape.size() > maxShapeLength)
        effect.shape = effect.shape.left(maxShapeLength) + "…" + shortHash(effect.shape);

    const auto isView = [&](const QString &segment) { return words.viewPaths.has(segment); };
    const auto isLayout = [](const RequestOutline::Part &part) { return part.name.contains("layout"); };
    if (methods == QStringList{"PUT"} && isLegible && std::ranges::any_of(outline.segments, isView) &&
        std::ranges::any_of(outline.parts, isLayout)) {
        // What is stored may change, and nothing may be added beside it.
        QStringList members{request.path};
        for (const RequestOutline::Part &part : outline.parts) {
            if (part.role != RequestOutline::Role::Neutral)
                members += part.name.section('_', 0, 0);
        }
        effect.series = formatted("PUT %1 autosave:%2", outline.pathPattern.left(maxShapeLength),
                                  shortHash(sortedAndJoined(members, '\n')));
        effect.storesLayout = true;
        return;
    }
    const bool replaces = methods == QStringList{"PUT"} || methods == QStringList{"PATCH"};
    if ((effect.isMarkedAsDraft || replaces) && effect.hasAction && !effect.deletes)
        effect.series = seriesOf(request, outline, effect.shape);
}

QString harmlessShapeOf(const Request &request, const RequestOutline &outline, const QList<HarmlessShape> &ownShapes,
                        const QSet<QString> &knownQueries)
{
    const auto mayBeHarmless = [](const QString &method) { return method == "POST" || method == "GET"; };
    if (!request.unreadable.isEmpty() || request.hasAmbiguousPath || request.opensWebSocket ||
        !std::ranges::all_of(request.possibleMethods(), mayBeHarmless))
        return {};
    if (isGraphQlQuery(outline, knownQueries))
        return graphQlQueryShape;
    for (const QList<HarmlessShape> *shapes : {&ownShapes, &requestVocabulary().harmless}) {
        for (const HarmlessShape &shape : *shapes) {
            if ((shape.hosts.isEmpty() || findMatch(shape.hosts, request.endpoint, BarePorts::All)) &&
                fitsShape(outline, shape))
                return shape.name;
        }
    }
    return {};
}

} // namespace

RequestEffect effectOf(const Request &request, const QList<HarmlessShape> &ownShapes, const QSet<QString> &knownQueries)
{
    const RequestOutline outline = RequestOutline::of(request);
    // A server that has no WebSocket there answers a plain GET.
    if (request.opensWebSocket && request.possibleMethods() == QStringList{"GET"} && request.unreadable.isEmpty() &&
        (!hasActionWord(outline) || outline.pathPattern.endsWith("/subscribe") ||
         outline.pathPattern.endsWith("/graphql")) &&
        !outline.graphQl)
        return {.isWrite = true, .shape = webSocketShape, .hasAction = true};
    // Their standards say that these only read. The last four have a body, which says what.
    static const QStringList readingMethods{"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"};
    const QStringList methods = request.possibleMethods();
    const auto reads = [](const QString &method) { return readingMethods.contains(method); };
    const bool hidesFields =
        request.hasUnreadableQuery || (!request.unreadable.isEmpty() && readingMethods.indexOf(request.method) < 3);
    // A browser asks this before the request itself, which is the one to hold.
    const bool isPreflight = methods == QStringList{"OPTIONS"};

    RequestEffect effect;
    describeAction(request, outline, effect);
    if (std::ranges::all_of(methods, reads) && !hidesFields && !request.opensWebSocket &&
        (isPreflight || (!hasActionWord(outline) && !hasFormToken(outline))))
        return effect;
    effect.harmless = harmlessShapeOf(request, outline, ownShapes, knownQueries);
    effect.isWrite = effect.harmless.isEmpty();
    if (!effect.isWrite && outline.graphQl)
        effect.queryHashes = outline.graphQl->ownHashes;
    return effect;
}

bool carriesText(const Field &field, const QString &typed)
{
    constexpr qsizetype shortestPiece = 3;
    constexpr qsizetype shortestWord = 4;
    const QStringView value = QStringView(field.value).left(256 * KiB);
    if (value == typed || (typed.size() >= shortestPiece && value.contains(typed)))
        return true;
    const qsizetype start = value.size() < shortestWord ? -1 : typed.indexOf(value);
    const auto isInWord = [&typed](qsizetype at) {
        return at >= 0 && at < typed.size() && typed[at].isLetterOrNumber();
    };
    return start >= 0 && !isInWord(start - 1) && !isInWord(start + value.size());
}

void markFields(QList<Field> &fields, const QStringList &typed)
{
    const RequestVocabulary &words = requestVocabulary();
    // The shortest pair of names that sign-in forms use.
    const bool hasShortUser = std::ranges::find(fields, "u", &Field::name) != fields.end();
    QSet<QString> passwords;
    for (Field &field : fields) {
        const QString name = plainName(field.name);
        const bool isEmpty = field.value.isEmpty() && !field.isFile;
        field.isFolded = words.tokenFields.has(name) || (isEmpty && words.verbsIn(name).isEmpty());
        field.isPassword = !isEmpty && (words.passwordFields.has(name) || (hasShortUser && name == "p"));
        field.isTyped = !isEmpty && !field.isFolded && !words.actionFields.has(name) &&
                        !words.sectionFields.has(name) && !words.neutralFields.has(name) &&
                        std::ranges::any_of(typed, [&](const QString &piece) { return carriesText(field, piece); });
        if (field.isPassword)
            passwords += field.value;
    }
    // A form asks for a new password twice, under any name.
    for (Field &field : fields)
        field.isPassword = field.isPassword || passwords.contains(field.value);
}

} // namespace glovebox

#include "policy/writes/Vocabulary.h"

#include "config/TomlValue.h"

namespace glovebox {

namespace {

Result<NameList> readNames(const TomlValue &list)
{
    constexpr qsizetype maxNames = 500;
    GB_LET(const QStringList entries, list.toTextList());
    if (entries.size() > maxNames)
        return list.error(formatted("Expected at most %1 names.", maxNames));
    return list.placed(NameList::of(entries));
}

Result<RequestVocabulary> readRequestVocabulary()
{
    const QList<std::pair<QString, QByteArray>> files{
#include "RequestVocabulary.inc"
    };
    GB_LET(const TomlValue root, TomlValue::parse(files.first().second, files.first().first));
    RequestVocabulary all;
    for (const auto &[key, verbs] : {std::pair{"always", &all.verbs},
                                     {"with_target", &all.verbsWithTarget},
                                     {"as_action", &all.verbsAsAction},
                                     {"with_data", &all.verbsWithData},
                                     {"in_forms", &all.verbsInForms},
                                     {"deleting", &all.deletingVerbs}}) {
        GB_LET(const QStringList words, root["verbs"][key].toTextList());
        *verbs = {words.begin(), words.end()};
    }
    for (const auto &[table, key, names] : {std::tuple{"paths", "dispatchers", &all.dispatchers},
                                            {"verbs", "nouns", &all.nouns},
                                            {"paths", "containers", &all.containers},
                                            {"paths", "titles", &all.titlePaths},
                                            {"fields", "hints", &all.hintFields},
                                            {"paths", "things", &all.things},
                                            {"paths", "graphql", &all.graphQlPaths},
                                            {"fields", "actions", &all.actionFields},
                                            {"fields", "sections", &all.sectionFields},
                                            {"fields", "programs", &all.programFields},
                                            {"fields", "tokens", &all.tokenFields},
                                            {"fields", "passwords", &all.passwordFields},
                                            {"fields", "content", &all.contentFields},
                                            {"fields", "neutral", &all.neutralFields},
                                            {"fields", "revisions", &all.revisionFields},
                                            {"autosave", "words", &all.autosaveWords},
                                            {"autosave", "views", &all.viewPaths}}) {
        GB_LET(*names, readNames(root[table][key]));
    }
    for (const TomlValue &table : root["harmless"].oneOrMany()) {
        GB_LET(all.harmless.emplace_back(), HarmlessShape::read(table));
    }
    return all;
}

} // namespace

Result<HarmlessShape> HarmlessShape::read(const TomlValue &table)
{
    GB_TRY(table.expectTable({"name", "host", "paths", "actions", "needs", "fields", "verbs", "other_fields"}));
    HarmlessShape shape;
    GB_LET(shape.name, table["name"].toText().map([](const QString &text) { return visibleText(text); }));
    for (const TomlValue &item : table["host"].oneOrMany()) {
        GB_LET(const QString host, item.toText());
        GB_LET(shape.hosts.emplace_back(), item.placed(HostPattern::parse(host)));
    }
    for (const auto &[key, names] : {std::pair{"paths", &shape.paths},
                                     {"actions", &shape.actions},
                                     {"needs", &shape.needs},
                                     {"fields", &shape.fields},
                                     {"verbs", &shape.verbs}}) {
        GB_LET(*names, readNames(table[key]));
    }
    if (table["other_fields"].isPresent()) {
        GB_LET(shape.takesOtherFields, table["other_fields"].toBoolean());
    }
    if (shape.name.trimmed().isEmpty())
        return table["name"].error("Expected a name.");
    if (shape.paths.isEmpty() && shape.actions.isEmpty())
        return table.error("Say how the request is known, with `paths` or `actions`.");
    for (const QString &path : shape.paths.entries()) {
        if (path != "/" && (path.count('/') > 1 || path.endsWith('/')))
            return table["paths"].error(R"(Expected the last one or two parts of a path, such as "reports/run".)");
    }
    return shape;
}

QStringList RequestVocabulary::verbsIn(const QString &plain) const
{
    // Shorter verbs start too many other words, as "drop" does "dropdown".
    constexpr qsizetype shortestJoinedVerb = 6;
    constexpr qsizetype maxJoinedWordLength = 30;
    static const QSet<QString> shortJoinedVerbs{"save", "send"};
    static const QSet<QString> endings{"ation", "ations", "ing", "ings", "able", "ment",   "ments", "ers", "ion",
                                       "ions",  "red",    "led", "ling", "ance", "lation", "ted",   "ring"};
    const auto isVerb = [this](const QString &word) {
        return verbs.contains(word) || verbsWithTarget.contains(word) || verbsWithData.contains(word) ||
               verbsInForms.contains(word);
    };
    const auto mayJoin = [&](const QString &word) {
        return word.size() >= shortestJoinedVerb ? isVerb(word) : shortJoinedVerbs.contains(word);
    };
    QStringList found;
    for (const QString &word : plain.split('_', Qt::SkipEmptyParts)) {
        if (isVerb(word)) {
            found += word;
            continue;
        }
        for (qsizetype cut = 3; word.size() <= maxJoinedWordLength && cut <= word.size() - 3; ++cut) {
            if (mayJoin(word.first(cut)) && !endings.contains(word.sliced(cut)))
                found += word.first(cut);
            else if (mayJoin(word.sliced(cut)))
                found += word.sliced(cut);
        }
    }
    return !found.isEmpty() && nouns.has(plain) ? QStringList() : found;
}

const RequestVocabulary &requestVocabulary()
{
    static const Result<RequestVocabulary> read = readRequestVocabulary();
    if (!read)
        qFatal("%s", qPrintable(read.error().message));
    return *read;
}

} // namespace glovebox

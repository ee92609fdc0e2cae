#pragma once

#include "policy/writes/HarmlessShape.h"

#include <QSet>

namespace glovebox {

/// resources/rules/requests.toml, which says what each list is for.
struct RequestVocabulary {
    QSet<QString> verbs;
    QSet<QString> verbsWithTarget;
    QSet<QString> verbsWithData;
    QSet<QString> verbsAsAction;
    QSet<QString> verbsInForms;
    QSet<QString> deletingVerbs;
    NameList nouns;
    NameList dispatchers;
    NameList containers;
    NameList titlePaths;
    NameList things;
    NameList graphQlPaths;
    NameList actionFields;
    NameList hintFields;
    NameList sectionFields;
    NameList programFields;
    NameList tokenFields;
    NameList passwordFields;
    NameList contentFields;
    NameList neutralFields;
    NameList revisionFields;
    NameList autosaveWords;
    NameList viewPaths;
    QList<HarmlessShape> harmless;

    /// The verbs in a plain name, also where words are run together, as in "deleteuser".
    QStringList verbsIn(const QString &plain) const;
};

/// Read on first use.
const RequestVocabulary &requestVocabulary();

} // namespace glovebox

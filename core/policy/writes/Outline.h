#pragma once

#include "policy/Request.h"
#include "policy/writes/GraphQl.h"

namespace glovebox {

/// A request in the vocabulary's terms: what its path and each of its fields say.
struct RequestOutline {
    enum class Role { Data, Action, Section, Token, Neutral, GraphQl };

    struct Part {
        Role role = Role::Data;
        /// Plain.
        QString name;
        QString value;
        /// For an action or a section: what it says, as a plain name.
        QString word;
        bool isInQuery = false;
        bool isFile = false;
    };

    struct GraphQl {
        QList<GraphQlOperation> operations;
        /// Of the documents that it carries, in hexadecimal.
        QStringList ownHashes;
        /// Those that stand for a document.
        QStringList namedHashes;
        QStringList operationNames;
    };

    /// The path's segments as plain names, without identifiers or an extension.
    QStringList segments;
    /// With "*" for each identifier.
    QString pathPattern;
    /// Of the last segment, in lower case.
    QString extension;
    bool hasIdentifier = false;
    bool endsInIdentifier = false;
    /// The path says nothing of what is done there, or is a script whose name we cannot read.
    bool isDispatcher = false;
    /// The first of those.
    bool isPlainDispatcher = false;
    /// It goes on after a script's name, and the script may ignore the rest.
    bool continuesAfterScript = false;
    QList<Part> parts;
    std::optional<GraphQl> graphQl;

    static RequestOutline of(const Request &request);
};

/// Whether a value is not empty, false or the like.
bool isSwitchedOn(const QString &value);
/// The SQL verbs in a text, sorted.
QStringList sqlVerbsIn(const QString &untrusted);
/// Whether the text reads as SQL, rather than as words to search for.
bool isSqlStatement(const QString &untrusted);
/// Whether the part is in some query language, and does more than select.
bool isWritingProgram(const RequestOutline &outline, const RequestOutline::Part &part);

} // namespace glovebox
